"""Hooks go on after they have answered: beside the next prompt, other writers, and the developer's forget."""

import json
import os
import sqlite3
import time
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager

import pytest
from dkg_fleet.cli.table import run_typed
from dkg_fleet.cli.verb import Caller
from dkg_fleet.hooks.events import handle
from dkg_fleet.settings import connections_of
from dkg_fleet.shared.paths import AccountPaths

from tests.coding_agents.recalling import given, start
from tests.coding_agents.support import settle
from tests.doubles.model import Answer
from tests.support.agents import PATIENCE
from tests.support.coding_agents import any_agent
from tests.support.command import dkg_fleet
from tests.support.repositories import repository
from tests.support.tools import holds, stored_turns

ESCAPE = "[Request interrupted by user]"
LONG = "Leave that for now, and tell me instead which of the reports are sent out on Mondays"
FORGET = "forget --matching quagga --yes"


def prompts(home):
    return [turn.text for turn in stored_turns(home)]


@contextmanager
def busy(home):
    """As during an import."""
    with closing(sqlite3.connect(home.store, isolation_level=None, timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_prompt_that_is_written_with_the_end_of_the_last_turn_is_not_passed_over(session, home, name):
    (host := session(name)).prompt("First")
    settle(home)
    host.rows.answer("One.")
    host.event("Stop", last_assistant_message="One.")
    host.turn_id = str(uuid.uuid4())
    host.event("UserPromptSubmit", prompt="Second")
    host.rows.path = home.path / "buffer"
    host.rows.stop().prompt("Second", host.turn_id)
    with host.transcript.open("ab") as transcript:
        transcript.write(host.rows.path.read_bytes())
    host.rows.path = host.transcript
    settle(home)
    host.stop("Two.")
    assert prompts(home) == ["First", "Second"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["copilot", "opencode"])
def test_a_turn_that_ends_before_its_prompt_is_noted_is_stored(name, home, model):
    shop = repository(home.path / "shop")
    with any_agent(name, home, model) as agent:
        agent.ask("Good morning", Answer("Hello."), cwd=shop)
        settle(home)
        with busy(home):
            agent.ask("Which port has the ledger?", Answer("7045."), cwd=shop)
        settle(home)
    assert prompts(home) == ["Good morning", "Which port has the ledger?"]


def test_a_start_does_not_wait_for_a_busy_store(session, home, shop):
    session().turn("Move the orders")
    (host := session()).prompt("Switch the reader")
    host.rows.change(shop / "a.py").user(ESCAPE)
    settle(home)
    with busy(home):
        answer = session().event("SessionStart")
    assert ("Move the orders" in given(answer), "answers are kept" in answer["systemMessage"]) == (True, True)
    assert "Switch the reader" in start(session())


def test_what_came_too_late_for_the_host_is_given_again(session, home, shop):
    session().turn("Move the orders")
    host, (reading, writing) = session(), os.pipe()
    os.close(reading)
    event = {"session_id": host.session_id, "transcript_path": str(host.transcript), "cwd": str(shop)}
    with open(writing, "wb") as answer:
        handle("claude", {"hook_event_name": "SessionStart"}, json.dumps(event).encode(), answer)
    assert "Move the orders" in host.prompt("continue where I left off")


def test_a_prompt_waits_until_the_last_has_noted_what_it_gave(session, home, shop, monkeypatch):
    monkeypatch.setattr("dkg_fleet.hooks.events._SECONDS_FOR_THE_LAST_HOOK", PATIENCE)
    dkg_fleet(home, "add", "The okapi is fed at noon.", cwd=shop)
    host, prompt, answer = session(), "When is the okapi fed?", home.path / "answer"
    event = {"session_id": host.session_id, "transcript_path": str(host.transcript), "cwd": str(shop), "prompt": prompt}
    known = {"hook_event_name": "UserPromptSubmit", "prompt_id": "2"}
    settle(home)
    with ThreadPoolExecutor() as pool, answer.open("wb") as stream:
        with busy(home):
            assert "noon" in host.prompt(prompt)
            host.rows.answer("Then.")
            second = pool.submit(handle, "claude", known, json.dumps(event).encode(), stream)
            wait([second], timeout=0.5)  # in which it would answer, if it did not wait
        second.result()
    assert "noon" not in answer.read_text()


@pytest.mark.parametrize("verb", [FORGET, "erase --all --yes"])
@pytest.mark.parametrize("changes", [0, 1])
@pytest.mark.parametrize("following", ["Make the logo blue", LONG], ids=["short", "long"])
def test_an_interrupted_prompt_that_was_removed_is_no_part_of_the_next(session, home, shop, verb, changes, following):
    (host := session()).prompt("Feed the quagga")
    for _change in range(changes):
        host.rows.change(shop / "a.py")
    host.rows.user(ESCAPE)
    settle(home)
    dkg_fleet(home, *verb.split())
    host.turn(following)
    dkg_fleet(home, "import", "--history", "--yes")
    assert prompts(home) == [following]


def test_forget_finds_an_interrupted_turn_while_the_next_one_runs(session, home, shop):
    (host := session()).prompt("Feed the quagga")
    host.rows.change(shop / "a.py").user(ESCAPE)
    host.prompt(LONG)
    settle(home)
    assert "Forgot 1 turn" in dkg_fleet(home, *FORGET.split()).stdout
    host.stop()
    assert prompts(home) == [LONG]


def test_forget_finds_a_turn_whose_terminal_was_just_closed_and_spares_one_that_runs(session, home, shop):
    closed, running = session(), session()
    for host, prompt in ((closed, "Feed the quagga"), (running, "Feed the okapi")):
        host.prompt(prompt)
        host.rows.change(shop / "a.py")
    settle(home)
    assert "Forgot 1 turn" in dkg_fleet(home, *FORGET.split()).stdout
    assert prompts(home) == []
    running.stop("It is fed.")
    os.utime(closed.transcript, (0, time.time() - 3600))
    start(session())
    settle(home)
    assert [(turn.text, turn.reply) for turn in stored_turns(home)] == [("Feed the okapi", "It is fed.")]
    assert not holds(home.store.parent, "quagga")


@pytest.mark.parametrize("words", ["deadbeef", "--matching okapi"])
def test_a_forget_that_is_refused_or_not_confirmed_parts_no_turn(session, home, words):
    dkg_fleet(home, "add", "The okapi is fed at noon.")
    (host := session()).prompt("Migrate the invoices")
    host.rows.user(ESCAPE)
    settle(home)
    assert dkg_fleet(home, "forget", *words.split()).returncode == 1
    host.turn("go on")
    assert prompts(home) == ["Migrate the invoices\n\ngo on"]


def test_forget_says_so_if_the_store_is_too_busy_to_note_it(session, home, monkeypatch):
    session().turn("Hello")
    monkeypatch.setattr("dkg_fleet.store.database.WAIT_SECONDS", 0.1)
    caller = Caller("dkg-fleet", account := AccountPaths(home.path), home.path, connections_of(account))
    with busy(home):
        assert "locked" in run_typed(caller, FORGET)
