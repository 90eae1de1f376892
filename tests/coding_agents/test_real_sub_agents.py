"""What a sub-agent does is the work of the turn that delegated it, in each real agent."""

import pytest

from tests.coding_agents.delegating import REPORT, SPAWN, TASK
from tests.coding_agents.support import settle
from tests.doubles.model import Answer
from tests.support.coding_agents import any_agent
from tests.support.command import dkg_fleet
from tests.support.homes import write
from tests.support.repositories import repository
from tests.support.tools import stored_turns

PROMPT = "Delegate it"

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("name", SPAWN)]


@pytest.fixture
def delegate(name, home, model):
    """The steps of each turn that is stored, at once and after an import, if the sub-agent runs that command."""

    def steps():
        settle(home)
        return [[step["command"] for step in turn.steps] for turn in stored_turns(home)]

    def run(command):
        work, last = agent.shell(command), Answer("There are nine.")
        report = REPORT.get(name, Answer("9"))
        if name in ("claude in the background", "codex", "hermes"):  # whose parent goes on beside it
            work.for_prompt = report.for_prompt = TASK
            last.for_prompt, last.hold, report.then = PROMPT, True, last.release
        agent.ask(PROMPT, agent.shell("touch before"), Answer(tool=SPAWN[name]), work, report, last, cwd=shop)
        at_once = steps()
        dkg_fleet(home, "import", "--history", "--yes")
        assert steps() == at_once
        return at_once

    write((shop := repository(home.path / "shop")) / "acme/deal.txt", "")
    with any_agent(name.split()[0], home, model) as agent:
        dkg_fleet(home, "exclude", shop / "acme")
        yield run


def test_its_commands_are_kept_with_the_turn(delegate):
    assert delegate("touch counted") == [["touch before", "touch counted"]]


def test_its_visit_to_an_excluded_folder_keeps_the_turn_out(delegate):
    assert delegate("cd acme && cat deal.txt") == []
