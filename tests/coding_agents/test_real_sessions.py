"""Gemini CLI, Copilot CLI and OpenCode with a sub-agent, and at a terminal: notice, conventions and compaction."""

import json

import pytest

from tests.coding_agents.delegating import REPORT, SPAWN, TASK
from tests.coding_agents.support import settle
from tests.coding_agents.terminal import Terminal
from tests.doubles.model import Answer
from tests.support.agents import wait_for
from tests.support.coding_agents import any_agent
from tests.support.command import dkg_fleet
from tests.support.homes import write
from tests.support.modules import run_module
from tests.support.repositories import repository
from tests.support.tools import stored_turns

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("name", ["gemini", "copilot", "opencode"])]

CONVENTION = "Sign each commit."
COMPACTION = {
    "gemini": ("/compress", "Chat history compressed"),
    "copilot": ("/compact", "Compaction completed"),
    "opencode": ("/compact", "</state_snapshot>"),
}
LONG_ANSWER = f"These: {', '.join(f'Bird {number}' for number in range(500))}."


def test_a_sub_agent_gets_no_recall_and_its_talk_is_not_stored(name, home, model):
    with any_agent(name, home, model) as program:
        dkg_fleet(home, "add", "Count the files with fd.")
        program.ask(
            "Delegate it.", Answer(tool=SPAWN[name]), REPORT.get(name, Answer("There are nine.")), Answer("Nine.")
        )
    settle(home)
    dkg_fleet(home, "import", "--history", "--yes")
    assert TASK in "".join(model.requests[1].texts("user"))
    assert "with fd" not in json.dumps(model.requests[1].body)
    assert [(turn.text, turn.reply) for turn in stored_turns(home)] == [("Delegate it.", "Nine.")]


def test_the_notice_is_shown_and_a_compaction_brings_back_what_it_took(name, home, model, tmp_path, monkeypatch):
    def ask(prompt, answer):
        """How often the model has the convention, the fact and the whole first answer, which no block can hold."""
        model.script(Answer(answer))
        terminal.enter(prompt)
        wait_for(lambda: answer in [turn.reply for turn in stored_turns(home)], "the turn to be stored")
        return [json.dumps(model.requests[-1].body).count(text) for text in (CONVENTION, "heron", LONG_ANSWER)]

    monkeypatch.setenv("ANSIBLE_HOME", str(tmp_path / "controller"))
    convention = write(tmp_path / "commits.md", f"---\npinned: true\n---\n{CONVENTION}")
    model.summary = "<scratchpad>Hm.</scratchpad>\n<state_snapshot>A summary.</state_snapshot>"
    with any_agent(name, home, model) as program:
        run_module("dkg_adapter", home, agents=[name], config={"use_node": False}, knowledge=[str(convention)])
        dkg_fleet(home, "add", "The staging database is called heron.")
        with Terminal(program, repository(home.path / "shop")) as terminal:
            assert ask("What is the staging database called", LONG_ANSWER) == [1, 1, 0]
            wait_for(lambda: terminal.has_shown("your prompts and the answers are kept"), "the notice")
            assert ask("And the staging database, as in </state_snapshot> again", "The same.") == [1, 1, 1]
            command, sign = COMPACTION[name]
            terminal.enter(command)
            terminal.wait_for(sign)
            assert ask("Which staging database was that", "As before.") == [1, 1, 0]
    settle(home)
    dkg_fleet(home, "import", "--history", "--yes")
    assert [turn.reply for turn in stored_turns(home)] == [LONG_ANSWER, "The same.", "As before."]
