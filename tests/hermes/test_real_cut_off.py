"""A turn that the model's error ends, of which the real Hermes tells no provider."""

import itertools
import re

import pytest

from tests.doubles.model import Answer
from tests.hermes.support import converge
from tests.support.agents import wait_for
from tests.support.command import dkg_fleet
from tests.support.tools import stored_turns

pytestmark = pytest.mark.slow

PROMPT = "\u276f"
ANOTHER = "Leave that for now, and tell me instead which of the reports are sent out on Mondays"


def test_it_is_stored_at_the_next_prompt_unless_it_was_paused_erased_or_forgotten(home, profile, node, model, hermes):
    def turn(line, reply=""):
        """Each error is another, since the terminal may draw an earlier one again."""
        error = f"Limit{next(numbers)}"
        cut_off = Answer(tool=("terminal", {"command": "touch a.sql"})), *[Answer(status=400, error=error)] * 4
        model.reset()
        model.script(*([Answer(reply)] if reply else cut_off))
        terminal.enter(line)
        wait_for(lambda: re.search(f"{reply or error}.*{PROMPT} (?!msg)", terminal.shown, re.S), "the next prompt")

    converge(home, config={"gateway_url": hermes.url})
    numbers = itertools.count()
    with hermes.terminal("chat", cwd=home.path) as terminal:
        wait_for(lambda: PROMPT in terminal.shown, "the prompt")
        turn("Feed the zebra")
        assert "nothing to erase" in dkg_fleet(home, "erase", "--all", "--yes").stdout
        turn("Say hello", "Hello.")
        wait_for(lambda: stored_turns(home), "the first turn")
        dkg_fleet(home, "pause")
        turn("Feed the quagga")
        dkg_fleet(home, "resume")
        turn(f"{ANOTHER}, then migrate")
        turn(f"{ANOTHER}, briefly", "Sales.")
        turn("Feed the okapi")
        dkg_fleet(home, "forget", "--matching", "okapi", "--yes")
        turn("Say goodbye", "Bye.")
        wait_for(lambda: "Bye." in [one.reply for one in stored_turns(home)], "the last turn")
    said = [(one.text.removeprefix(ANOTHER), one.details["state"]) for one in stored_turns(home)]
    assert said == [
        ("Say hello", "stored"),
        (", then migrate", "failed"),
        (", briefly", "stored"),
        ("Say goodbye", "stored"),
    ]
