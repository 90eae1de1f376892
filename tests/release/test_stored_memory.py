"""What the real agents stored and queued under 1.0.0 opens today."""

import pytest

from tests.doubles.model import Answer
from tests.modules.history.sessions import Session
from tests.release.releases import call_tool
from tests.support.agents import Agent, wait_for
from tests.support.tools import stored_turns
from tests.support.workers import await_worker

pytestmark = pytest.mark.slow

KEPT, REMOVED, LATER = "Staging runs on Postgres 16", "Staging runs on MySQL 5", "Staging is rebuilt on Sundays"
QUESTION = "which database does staging use?"
PERSIST = "*/persist-turn"
TRIES = 10  # on a loaded machine, recall can miss its deadline


def contents(folder, pattern):
    return {path.name: path.read_bytes() for path in folder.glob(f"[!.]{pattern}")}


def prompts(node):
    return [turn.user for turn in node.turns]


def facts(home):
    hits = call_tool(home, "memory_search", "staging")["hits"]
    return {hit["snippet"] for hit in hits} & {KEPT, REMOVED, LATER}


def store_facts(home):
    for action, fact in (("add", KEPT), ("add", REMOVED), ("remove", REMOVED)):
        call_tool(home, "memory", action, fact)


def test_prime_agent(old, new, home, node, model):
    queue = home.agent_dir / "dkg-unsent"

    def queue_a_turn(agent, prompt):
        node.inject(PERSIST, status=503)
        agent.ask(prompt)
        wait_for(lambda: contents(queue, "*.json"), "a queued turn")

    def wait_until_stored(prompt):
        wait_for(lambda: prompt in prompts(node), "the turn")

    def recalled(agent):
        for _ in range(TRIES):
            agent.ask(QUESTION)
            if KEPT in (request := str(model.requests[-1].body)):
                return request
            agent.call("new_session")
        raise AssertionError("Nothing was recalled")

    old.run("prime_adapter", home)
    store_facts(home)
    with Agent(home, model.url) as agent:
        node.inject(PERSIST, status=400, times=1)
        agent.ask("Rejected")
        wait_for(lambda: contents(queue, "*.rejected"), "a rejected turn")
        queue_a_turn(agent, "Queued by 1.0.0")
    node.faults.clear()
    assert new.run("prime_health", home)["unsent_turns"] == 2

    new.run("prime_adapter", home)
    assert not queue.exists()
    await_worker(home)
    assert facts(home) == {KEPT}
    with Agent(home, model.url) as agent:
        wait_until_stored("Queued by 1.0.0")
        assert REMOVED not in recalled(agent)
        wait_until_stored(QUESTION)
    assert [prompt for prompt in prompts(node) if prompt != QUESTION] == ["Rejected", "Queued by 1.0.0"]


def test_hermes(old, new, home, profile, node, model, hermes):
    def install(release):
        release.run("hermes_adapter", home, config={"gateway_url": hermes.url})
        release.run("prime_adapter", home)

    def chat(prompt, status, *answers):
        """The node answers the turn, and any new fact, with `status`."""
        node.inject(PERSIST, status=status)
        node.inject("*/wm/write", status=status)
        model.script(*answers)
        done = hermes.run("chat", "-Q", "-q", prompt)
        assert done.returncode == 0, done.stdout + done.stderr
        node.faults.clear()

    def sync():
        done = hermes.run("dkg", "sync")
        assert (done.returncode, contents(profile.unsent, "*.json")) == (0, {}), done.stdout + done.stderr

    def edit(action, fact):
        return Answer(tool=("memory", {"action": action, "target": "memory", "content": fact, "old_text": fact}))

    install(old)
    store_facts(home)
    chat("Rejected", 400)
    chat("Queued by 1.0.0", 503, edit("add", LATER), Answer("Noted"))
    rejected, queued = contents(profile.unsent, "*.rejected"), contents(profile.unsent, "*.json")
    assert (len(rejected), len(queued)) == (1, 2)

    install(new)
    assert not profile.unsent.exists()
    sync()
    assert (prompts(node), facts(home)) == (["Rejected", "Queued by 1.0.0"], {KEPT, LATER})
    chat(QUESTION, 503, edit("remove", LATER), Answer("Forgotten"))
    request = str(model.requests[-1].body)
    assert (KEPT in request, REMOVED in request) == (True, False)
    sync()
    assert (prompts(node), facts(home)) == (["Rejected", "Queued by 1.0.0", QUESTION], {KEPT})


def test_imported_turns_keep_their_ids_and_get_their_true_dates(old, new, home, node):
    def imported(release):
        result = release.run("prime_history", home)
        assert not result.warnings
        return result["imported"], result["already_present"]

    sessions = home.agent_dir / "sessions"
    old.run("prime_adapter", home)
    Session("first").turn("One").turn("Two").save(sessions)
    assert imported(old) == (2, 0)
    new.run("prime_adapter", home)
    assert imported(new) == (0, 2)
    Session("second", day=1).turn("Three").save(sessions)
    assert imported(new) == (1, 2)
    assert prompts(node) == ["One", "Two", "Three"]
    assert [turn.date[:10] for turn in stored_turns(home)] == ["2026-01-01", "2026-01-01", "2026-01-02"]
