"""Agents that work for another: a sub-agent that reports later, and a session that is started from a shell."""

import pytest
from dkg_fleet.prime.session import LiveSession
from dkg_fleet.settings import connections_of

from tests.modules.history.sessions import Session
from tests.support.homes import write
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


def test_the_work_of_one_that_was_interrupted_is_kept(past):
    rows = past.session("claude").prompt("Refactor")
    own = rows.path.with_suffix("") / "subagents/agent-a1.jsonl"
    ClaudeRows(own, rows.cwd, rows.session_id, rows.clock).change("ledger.py")
    rows.call("Agent", {}, "Interrupted", is_error=True).user("[Request interrupted by user for tool use]")
    write(own.with_suffix(".meta.json"), {"toolUseId": rows.call_id})
    (turn,) = past.shown()
    assert turn["work"]["steps"] == [{"changed": "ledger.py"}]


def test_a_late_report_in_hermes_brings_no_work_of_a_later_turns_sub_agent(past):
    rows = past.session("hermes")
    for number, prompt in enumerate(("Count the files", "Tidy the logo")):
        rows.add("user", prompt).call("delegate_task", {}, {"delegation_id": f"deleg_{number}"})
        child = past.session("hermes", parent_session_id=rows.session_id, model_config='{"_delegate_from": "x"}')
        child.call("terminal", {"command": f"touch {number}"}, {"exit_code": 0})
        rows.add("assistant", "Soon")
    rows.turn("[ASYNC DELEGATION COMPLETE deleg_0]", "Seven")
    assert [[step["command"] for step in turn["work"]["steps"]] for turn in past.shown()] == [["touch 0"], ["touch 1"]]


@pytest.fixture(params=["live", "imported"])
def in_prime(request, past, home):
    """The stored turns with their commands, if a grandchild runs that and its parent reports after another prompt."""

    def child_of(parent, name):
        child = Session(name, day=(parent.clock + 0.5 - Session("").clock) / 86400, cwd=str(shop), rlmDepth=1)
        return child.task("Look it up")

    def run(command):
        parent = Session("parent", cwd=str(shop)).say("user", "Look up the deal")
        child = child_of(parent, "child")
        call = {"type": "toolCall", "id": "call", "name": "bash", "arguments": {"command": command}}
        grandchild = child_of(child, "grandchild").say("assistant", "", content=[call])
        grandchild.say("toolResult", "", toolCallId="call")
        parent.clock = grandchild.clock
        parent.answer("Started.").turn("Meanwhile tidy the logo", "Tidied.").turn("Any news?", "Not yet.")
        details = {"fromRelationship": "child", "from": {"sessionId": "child"}}
        parent.add("custom_message", customType="agent_message", details=details).answer("9 million.")
        grandchild.save(child.save(home.agent_dir / "session-artifacts/parent/sub-1").parent / "sub-2")
        path = parent.save(home.agent_dir / "sessions")
        if request.param == "live":
            (connection,) = (one for one in connections_of(past.account) if one.name == "prime")
            prompts = [line["message"] for line in parent.lines if line.get("message", {}).get("role") == "user"]
            LiveSession(lambda: connection.settings(cwd=shop), str(path)).store(prompts, "session", False)
        else:
            past.imported()
        return [(turn.reply, [step["command"] for step in turn.steps]) for turn in stored_turns(home)]

    ((shop := repository(home.path / "shop")) / "acme").mkdir()
    past.run(f"exclude {shop}/acme")
    return run


def test_in_prime_agent_its_commands_are_kept_with_one_turn(in_prime):
    assert in_prime("touch counted") == [("Started.", ["touch counted"]), ("Tidied.", []), ("9 million.", [])]


def test_in_prime_agent_its_visit_to_an_excluded_folder_keeps_out_the_turns_that_it_worked_for(in_prime):
    assert in_prime("cd acme && cat deal.txt") == [("Tidied.", [])]


def test_a_session_that_codex_started_is_known_though_it_dates_the_command_late(past):
    rows = past.session("codex").prompt("Ask another")
    rows.add("response_item", payload={"type": "function_call", "call_id": "call"})
    past.session("codex", source="exec").prompt("An order of its own").answer("To the agent").stop()
    late, command = round(1000 * rows.clock()), {"type": "CommandExecution", "id": "call", "command": ["codex", "exec"]}
    rows.event("item_completed", item={**command, "exit_code": 0}, started_at_ms=late, completed_at_ms=late)
    rows.answer("It has answered.").stop()
    assert past.imported() == [("Ask another", "It has answered.")]
