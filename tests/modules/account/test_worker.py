"""The account's background worker, as a real process that the installed command starts."""

import contextlib
import time

import psutil
import pytest

from tests.coding_agents.support import Host, connect
from tests.support.agents import wait_for
from tests.support.command import dkg_fleet, remembered
from tests.support.modules import run_module
from tests.support.tools import Tools, say, stored_turns

pytestmark = pytest.mark.slow


@pytest.fixture
def claude(home, node):
    connect(home, "claude")
    return Host(home, "claude")


def ours(home):
    def command(process):
        with contextlib.suppress(psutil.Error):
            if process.environ().get("HOME") == str(home.path):
                return " ".join(process.cmdline())
        return ""

    return [line for line in map(command, psutil.process_iter()) if "main.py" in line]


def test_a_hung_node_and_ten_turns_leave_one_process_waiting(claude, home, node):
    node.inject("/api/*", delay=600)
    for number in range(10):
        claude.prompt(f"Turn {number}")
        claude.rows.answer("Done.").stop()
        claude.event("Stop", last_assistant_message="Done.")
    (worker,) = wait_for(lambda: len(found := ours(home)) < 2 and found, "the hooks to end")
    assert ("_worker" in worker, len(remembered(home))) == (True, 10)

    node.faults.clear()
    wait_for(lambda: len(node.turns) == 10 and not ours(home), "the worker to catch up and end")


def test_new_turns_do_not_cut_short_the_wait_that_the_node_asked_for(claude, home, node):
    node.inject("*/wm/write", 429, headers={"Retry-After": "60"})
    claude.turn("First")
    node.requests.clear()
    claude.turn("Second")
    time.sleep(1.5)  # longer than its first wait would be otherwise
    assert (node.requests, len(ours(home))) == ([], 1)


def test_a_wiped_node_is_filled_again_after_the_next_turn(claude, node):
    claude.turn("Before")
    node.reset()
    claude.turn("After")
    assert sorted(turn.user for turn in node.turns) == ["After", "Before"]


def test_retention_needs_no_playbook_run(claude, home, node):
    say(Tools(claude.config).settings, "Ancient", asked_at=1e9, ended_at=1e9)
    claude.turn("Recent")
    claude.configure(retention_days=30)
    claude.turn("Today")
    assert [turn.text for turn in stored_turns(home)] == [turn.user for turn in node.turns] == ["Recent", "Today"]
    assert "retention  erase" in dkg_fleet(home, "log").stdout


def test_it_hands_over_to_a_new_release_and_ends_with_the_last_agent(claude, home, node):
    older = home.make_older_release()
    node.stop()
    claude.turn("Waiting")
    assert [str(older) in line for line in ours(home)] == [True]
    connect(home, "claude")
    wait_for(lambda: [str(home.release) in line for line in ours(home)] == [True], "the new release's worker")

    run_module("claude_adapter", home, state="absent").succeeded()
    wait_for(lambda: not ours(home), "the worker to end")
    assert [turn.text for turn in stored_turns(home)] == ["Waiting"]
