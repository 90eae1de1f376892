"""What a real agent stores, and what it tells the developer."""

import secrets

import pytest

from tests.doubles.model import Answer
from tests.support.agents import Agent, wait_for
from tests.support.bridge import Bridge
from tests.support.command import dkg_fleet
from tests.support.homes import write
from tests.support.modules import run_module
from tests.support.tools import Tools, stored_turns

pytestmark = pytest.mark.slow


def command(agent, text):
    since = len(agent.events)
    agent.prompt(f"/dkg {text}")
    return agent.wait_for_event("extension_ui_request", since=since, method="notify")["message"]


def notices(agent, about):
    return [event["message"] for event in agent.events if event.get("method") == "notify" and about in event["message"]]


def prompts(node, count):
    wait_for(lambda: len(node.turns) >= count, f"{count} turn(s)")
    return [turn.user for turn in node.turns]


def test_a_day_with_the_controls(connected, node, model):
    body = "Tidy it with care. " * 160
    write(connected.agent_dir / "skills/tidy/SKILL.md", f"---\nname: tidy\ndescription: Tidies code.\n---\n{body}")
    write(connected.agent_dir / "prompts/review.md", f"{body} $1")
    key = secrets.token_hex(32)
    with Agent(connected, model.url) as agent:
        agent.ask("/skill:tidy the invoice parser")
        assert body.strip() in model.requests[-1].prompt
        wait_for(lambda: notices(agent, "/dkg pause"), "the notice")
        agent.ask("/review ledger")
        assert body in model.requests[-1].prompt
        for stop, start in (("pause", "resume"), ("exclude", "include")):
            command(agent, stop)
            agent.ask(f"Said after {stop}")
            assert "not stored here" in command(agent, "status")
            command(agent, start)
        model.script(Answer(f"So it is --private-key 0x{key}"))
        agent.ask(f"0x{key}")
        bridge = Bridge(connected, agent.session_id, node.token)
        for text in ("One id", "One id again"):
            bridge.wait_until_free()
            assert bridge.send(text, correlationId="same")[0] == 200
        expected = ["/skill:tidy the invoice parser", "/review ledger", "[masked]", "One id", "One id again"]
        assert prompts(node, 5) == expected
        assert key not in node.turns[2].assistant

        node.inject("*/wm/write", 400, holding="Refused")
        agent.ask("Refused")
        wait_for(lambda: "refused 1" in dkg_fleet(connected, "status").stdout, "the rejection")
        agent.call("new_session")
        agent.ask("Refused again")
        wait_for(lambda: notices(agent, "The node refused"), "word of the rejection")
        assert len(notices(agent, "/dkg pause")) == 1

    notes = Tools(connected.config).configure(recall_from="all").knowledge_asset_query("agent-context", "turn-notes")
    origins = {quad["object"] for quad in notes["quads"]}
    assert {'"prime"', f'"{connected.path}"'} <= origins
    node.faults.clear()
    run_module("prime_history", connected).succeeded()
    assert "Said after pause" not in prompts(node, 5)


def test_a_session_that_is_not_kept_stores_nothing(connected, node, model):
    with Agent(connected, model.url, "--no-session") as agent:
        agent.ask("Off the record")
        assert "not kept" in command(agent, "status")
    assert stored_turns(connected) == []
