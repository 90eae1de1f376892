"""Turns that were taken back. test_real_terminals.py has the real agents."""

import json
import time

import pytest
from dkg_fleet.store.entries import stamp

from tests.coding_agents.support import settle
from tests.support.command import dkg_fleet
from tests.support.homes import write
from tests.support.modules import run_module
from tests.support.tools import stored_turns

UNDONE = "Invoices now retry 50 times."
FOURTH = "A prompt that is too long to take up the one before it, which came to nothing"


def branch_off(host, *, is_rewind=True):
    """The third turn follows the first, and not the second."""
    host.turn("Set the invoice retries", "Invoices now retry 5 times.")
    host.rows.add("system", uuid="end of the first").add("system", uuid="link", parentUuid="end of the first")
    host.rows.prompt("Raise the invoice retries", parentUuid="link").answer(UNDONE).stop()
    dkg_fleet(host.home, "import", "--history", "--yes")
    host.turn_id = "third"
    host.event("UserPromptSubmit", prompt="Add a logo")
    host.rows.prompt("Add a logo", "third", parentUuid="end of the first")
    host.rows.add("last-prompt", explicit=is_rewind, uuid=None)
    host.stop()


@pytest.mark.parametrize("is_rewind", [True, False], ids=["rewind", "second terminal"])
def test_only_a_rewind_takes_a_turn_out_of_recall_and_the_digest(session, is_rewind):
    branch_off(session(), is_rewind=is_rewind)
    recalled = session().prompt("How often do invoices retry?")
    assert ("5 times" in recalled, UNDONE in recalled) == (True, not is_rewind)
    assert not is_rewind or UNDONE not in json.dumps(session().event("SessionStart"))


def test_an_undone_turn_can_still_be_found_and_says_what_it_is_also_after_an_export(session, home, shop):
    branch_off(session())
    exported = write(home.path / "memory.jsonl", dkg_fleet(home, "export", "-").stdout)
    dkg_fleet(home, "erase", "--all", "--yes").check_returncode()
    dkg_fleet(home, "import", exported, "--erased").check_returncode()
    with session().server() as client:
        hit = client.call("memory_search", query="raise the retries")["hits"][0]
        turns = client.call("memory_get", id=hit["id"])["turns"]
    assert "(undone by the user)" in hit["snippet"]
    assert [turn["agent"] for turn in turns if turn.get("undone_by_the_user")] == [UNDONE]
    assert dkg_fleet(home, "show", hit["id"]).stdout.splitlines()[0].endswith("undone")


@pytest.mark.parametrize("is_live", [True, False], ids=["live", "imported"])
def test_no_turn_is_lost_when_copilots_file_is_cut_and_grows_past_where_it_was_read(home, shop, is_live):
    def add(kind, **data):
        rows.append(json.dumps({"type": kind, "timestamp": stamp(time.time()), "data": data}) + "\n")
        write(home.path / ".copilot/session-state/s/events.jsonl", "".join(rows))

    def hook(event, **fields):
        if is_live:
            dkg_fleet(home, "hook", "copilot", event, piped=json.dumps({"sessionId": "s", "cwd": str(shop), **fields}))
            settle(home)

    def turn(prompt, reply="Done."):
        hook("userPromptSubmitted", prompt=prompt)
        add("user.message", content=prompt, messageId=prompt)
        add("assistant.message", content=reply)
        hook("agentStop")
        if not is_live:
            dkg_fleet(home, "import", "--history", "--yes")

    rows = []
    add("session.start", sessionId="s", context={"cwd": str(shop)})
    run_module("dkg_adapter", home, agents=["copilot"], config={"use_node": False}).succeeded()
    for prompt in ("First", "Second", "Third"):
        turn(prompt)
    del rows[3:]
    add("session.info", infoType="rewind")
    hook("userPromptSubmitted", prompt="Oops")
    add("user.message", content="Oops", messageId="Oops")
    add("abort")
    hook("agentStop")
    dkg_fleet(home, "import", "--history", "--yes")
    turn(FOURTH, "A long answer. " * 100)
    undone = {turn.text: turn.is_undone for turn in stored_turns(home)}
    assert undone == {"First": False, "Second": True, "Third": True, FOURTH: False}
