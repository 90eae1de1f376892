"""Agents that work for another: a sub-agent that reports later, and a session that is started from a shell."""

import pytest

from tests.support.repositories import repository
from tests.support.tools import stored_turns
from tests.support.transcripts import ClaudeRows


def delegate(rows):
    """The sub-agent's rows, and its report."""
    rows.call("Agent", {}, isAsync=True, agentId="a1")
    own = ClaudeRows(rows.path.with_suffix("") / "subagents/agent-a1.jsonl", rows.cwd, rows.session_id, rows.clock)
    report = f"<task-notification>\n<task-id>a1</task-id>\n<tool-use-id>{rows.call_id}</tool-use-id>"
    return own.user("The task", isSidechain=True), report


def interject(rows, report):
    return rows.add("attachment", attachment={"type": "queued_command", "prompt": report})


def test_its_steps_take_their_place_in_time(past):
    own, report = delegate(rows := past.session("claude").prompt("Refactor"))
    own.run("pytest")
    rows.run("pytest", 1, "ImportError: cannot import name 'ledger'").change("README.md")
    interject(rows, report).answer("The tests still fail.").stop()
    (turn,) = past.shown()
    assert ([step.get("exit") for step in turn["work"]["steps"]], turn.get("fixes")) == ([0, 1, None], None)


@pytest.mark.parametrize("is_idle", [False, True])
def test_its_report_from_an_excluded_folder_is_kept_out_whenever_it_comes(past, home, is_idle):
    ((shop := repository(home.path / "shop")) / "acme").mkdir()
    past.run(f"exclude {shop}/acme")
    own, report = delegate(rows := past.session("claude", shop).prompt("Look up the deal"))
    rows.answer("Started.").stop()
    own.run("cd acme && cat deal.txt")
    rows.prompt("Meanwhile tidy the logo")
    (rows.answer("Tidied.").stop().prompt(report) if is_idle else interject(rows, report)).answer("9 million.").stop()
    past.imported()
    assert [turn.reply for turn in stored_turns(home)] == ["Tidied."] * is_idle


def test_a_session_that_codex_started_is_known_though_it_dates_the_command_late(past):
    rows = past.session("codex").prompt("Ask another")
    rows.add("response_item", payload={"type": "function_call", "call_id": "call"})
    past.session("codex", source="exec").prompt("An order of its own").answer("To the agent").stop()
    late, command = round(1000 * rows.clock()), {"type": "CommandExecution", "id": "call", "command": ["codex", "exec"]}
    rows.event("item_completed", item={**command, "exit_code": 0}, started_at_ms=late, completed_at_ms=late)
    rows.answer("It has answered.").stop()
    assert past.imported() == [("Ask another", "It has answered.")]
