"""Turns get from the transcripts into memory: once each, and only those that may."""

import json
import os
import time

import pytest
from dkg_fleet.choices import Choices, Pause
from dkg_fleet.shared.paths import AccountPaths
from dkg_fleet.shared.service_files import ServiceFiles
from dkg_fleet.store.notes import SERVICE_PROGRESS
from jsonschema import validate

from tests.doubles.model import Answer
from tests.doubles.prime_daemon.run import message_of
from tests.support.agents import wait_for
from tests.support.bridge import Bridge
from tests.support.homes import ROOT, read_json, write
from tests.support.modules import run_module
from tests.support.prime import run
from tests.support.service import order_service, service
from tests.support.tools import Tools, holds, notes_in, stored_turns

pytestmark = pytest.mark.parametrize("version", ["0.10"])


@pytest.fixture(autouse=True)
def ordered(home, node):
    order_service(home, bridge_token=node.token)


def ask(session, text):
    session.type(text)
    wait_for(lambda: not session.is_busy, "the turn")


def stored_until(home, last):
    def prompts():
        return [turn.text for turn in stored_turns(home)]

    wait_for(lambda: last in prompts(), f"the turn {last!r}")
    return prompts()


def wait_until_read(home, session):
    def position():
        progress = next(iter(notes_in(home, SERVICE_PROGRESS).values()), {})
        return progress.get("transcripts", {}).get(str(session.transcript), {})

    wait_for(lambda: position().get("size") == session.transcript.stat().st_size, "the transcript to be read")


def test_turns_are_stored_once_from_the_install_on_and_across_restarts(home, node, session):
    ask(session, "Before the install")
    time.sleep(0.002)
    order_service(home, bridge_token=node.token)
    ask(session, "Before the first start")
    with service(home):
        ask(session, "While it runs")
        stored_until(home, "While it runs")
    ask(session, "While it is down")
    with service(home):
        ask(session, "Last")
        assert stored_until(home, "Last") == ["Before the first start", "While it runs", "While it is down", "Last"]
        files = ServiceFiles(home.state_dir)
        for name, path in (("order", files.marker), ("status", files.status)):
            validate(read_json(path), read_json(ROOT / f"schemas/service-{name}.schema.json"))


def test_the_node_and_the_import_agree_with_the_service_on_every_id(home, node, session, model):
    run(home).succeeded()
    order_service(home, bridge_token=node.token)
    model.script(*(Answer(f"Answer {number}") for number in range(4)))
    with service(home):
        bridge = Bridge(home, session.id, node.token)
        ask(session, "Typed")
        node.call("POST", "/api/prime-agent-channel/send", {"text": "From the node", "correlationId": "c1"})
        bridge.send("Straight", correlationId="c2")
        bridge.send("Same id", correlationId="c2")
        stored_until(home, "Same id")
    Tools(home.config).sync()
    turns = {turn.user: turn.turn_id for turn in node.turns}
    assert (len(node.turns), turns["From the node"], turns["Straight"]) == (4, "c1", "c2")
    assert run_module("prime_history", home).succeeded()["changed"] is False


def test_only_a_turn_that_is_over_is_stored_and_with_its_outcome(home, node, session, model):
    model.script(Answer("Cut", error="Overloaded"), Answer("Whole"))
    model.script(Answer("Working.", tool=("bash", {"command": "sleep 60"})))
    session.may_retry.clear()
    with service(home):
        session.type("Retried")
        wait_for(lambda: len(session.messages) == 2, "the first attempt")
        wait_until_read(home, session)
        session.may_retry.set()
        stored_until(home, "Retried")
        session.type("Interrupted")
        wait_for(lambda: session.messages[-1].get("stopReason") == "toolUse", "the tool")
        session.interrupt()
        assert stored_until(home, "Interrupted") == ["Retried", "Interrupted"]
    outcomes = [(turn.reply, turn.details["state"]) for turn in stored_turns(home)]
    assert outcomes == [("Whole", "stored"), ("Working.", "failed")]


def test_sessions_that_no_daemon_lists_are_stored_but_no_sub_agent_and_no_copy_in_a_fork(home, node, daemon):
    printed, child = daemon.open_session(), daemon.open_session(depth=1)
    ask(child, "A sub-agent's task")
    ask(printed, "With -p")
    printed.stop()
    time.sleep(0.002)
    fork = daemon.open_session()
    header, inherited = json.loads(fork.transcript.read_text()), printed.transcript.read_text().partition("\n")[2]
    write(fork.transcript, json.dumps({**header, "parentSession": str(printed.transcript)}) + "\n" + inherited)
    fork.leaf = printed.leaf
    ask(fork, "In the fork")
    with service(home):
        stored_until(home, "With -p")
        ask(fork, "Last")
        assert sorted(stored_until(home, "Last")) == ["In the fork", "Last", "With -p"]


def test_a_turn_whose_agent_was_killed_is_stored_as_failed(home, node, session):
    session.add(message_of("user", "Killed"))
    session.add(message_of("assistant", "Working.", stopReason="toolUse"))
    session.kill()
    write(ServiceFiles(home.state_dir).marker, {"since": "2020-01-01T00:00:00.000Z"})
    os.utime(session.transcript, (time.time() - 700,) * 2)
    with service(home):
        stored_until(home, "Killed")
    assert [turn.details["state"] for turn in stored_turns(home)] == ["failed"]


def test_going_back_to_an_earlier_message_repeats_nothing(home, node, session):
    with service(home):
        ask(session, "First")
        branch_point = session.leaf
        ask(session, "Second")
        stored_until(home, "Second")
        session.leaf = branch_point
        ask(session, "Instead")
        assert stored_until(home, "Instead") == ["First", "Second", "Instead"]


@pytest.mark.parametrize("rule", ["store_turns", "memory_mode", "exclude_paths", "excluded", "paused", "extension"])
def test_a_turn_that_a_rule_keeps_out_stays_out_when_the_rule_is_lifted(home, node, session, rule):
    config, account = home.config.read_bytes(), AccountPaths(home.path)
    closed = {"store_turns": False, "memory_mode": "tools-only", "exclude_paths": ["/home/dev"]}
    write(home.config, json.loads(config) | {key: value for key, value in closed.items() if key == rule})
    with Choices.editing(account) as choices:
        choices.excluded += [home.path / session.cwd] * (rule == "excluded")
        choices.pauses += [Pause(time.time())] * (rule == "paused")
    if rule == "extension":
        write(home.sessions / f"{session.id}.json", {"pid": session.worker_pid})
    with service(home):
        ask(session, "Private")
        wait_until_read(home, session)
        write(home.config, config)
        with Choices.editing(account) as choices:
            choices.excluded, choices.pauses = [], []
        (home.sessions / f"{session.id}.json").unlink()
        ask(session, "Last")
        assert stored_until(home, "Last") == ["Last"]


def test_a_pause_holds_although_the_service_was_down_for_all_of_it(home, node, session):
    start = time.time()
    time.sleep(0.002)  # a transcript has whole milliseconds
    ask(session, "Private")
    with Choices.editing(AccountPaths(home.path)) as choices:
        choices.pauses.append(Pause(start, time.time()))
    time.sleep(0.002)
    ask(session, "Last")
    with service(home):
        assert stored_until(home, "Last") == ["Last"]


def test_secrets_are_masked(home, node, session):
    with service(home):
        ask(session, f"The token is {node.token}")
        stored_until(home, "The token is [masked]")
    assert not holds(home.store.parent, node.token)


def test_a_failure_to_store_is_reported_stops_no_chat_and_loses_no_turn(home, node, session):
    choices = write(AccountPaths(home.path).config / "choices.json", "{")
    with service(home):
        assert Bridge(home, session.id, node.token).send("Kept")[0] == 200
        [fault] = wait_for(lambda: ServiceFiles(home.state_dir).read_status().faults, "the fault")
        assert (fault.detail, str(choices) in fault.fix) == ("The service cannot store turns.", True)
        choices.unlink()
        ask(session, "Last")
        assert sorted(stored_until(home, "Last")) == ["Kept", "Last"]
