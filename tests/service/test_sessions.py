"""Which sessions the service publishes, and in which order the node will choose them."""

import os

import pytest
from dkg_fleet.service import daemon as protocol
from dkg_fleet.service.roster import Roster

from plugins.module_utils._shared.sessions import discover
from tests.doubles.model import Answer
from tests.doubles.prime_daemon import PrimeDaemon
from tests.support.agents import wait_for
from tests.support.bridge import Bridge, descriptors
from tests.support.homes import read_json, write
from tests.support.service import service


def wait_for_published(home, *sessions):
    wait_for(lambda: {path.stem for path in home.sessions.glob("*.json")} == {one.id for one in sessions}, "the list")


def wait_for_order(home, *sessions):
    wait_for(lambda: [one.session_id for one in discover(home.sessions)] == [one.id for one in sessions], "the order")


def test_descriptors_follow_the_sessions_of_every_daemon(home, bridge, daemon, session, model):
    daemon.open_session(depth=1)
    with PrimeDaemon(home.agent_dir, model) as second_daemon:
        elsewhere, killed, stopped = second_daemon.open_session(), daemon.open_session(), daemon.open_session()
        wait_for_published(home, session, elsewhere, killed, stopped)
        killed.kill()
        stopped.stop()
        session.renew()
        wait_for_published(home, session, elsewhere)
        wait_for(lambda: not bridge.is_listening(), "the old session's port to close")
    wait_for_published(home, session)
    session.rename("staging")
    wait_for(lambda: descriptors(home)[session.id].get("sessionName") == "staging", "the name")


def test_a_service_that_stops_leaves_no_descriptor(home, session):
    with service(home):
        bridge = Bridge(home, session.id)
    assert (list(home.sessions.iterdir()), bridge.is_listening()) == ([], False)


def test_a_session_with_a_terminal_wins_over_any_without(home, bridge, daemon, session, model):
    first, second = daemon.open_session(terminals=0), daemon.open_session(terminals=0)
    wait_for_published(home, session, first, second)
    for busiest, other in ((first, second), (second, first)):
        model.script(held := Answer("Half", hold=True))
        frames = Bridge(home, busiest.id).stream("Hello")
        wait_for_order(home, session, busiest, other)  # our own attachment is no terminal
        held.release()
        list(frames)
    newer = daemon.open_session()
    wait_for_order(home, newer, session, second, first)


def test_a_session_has_one_owner(home, bridge, daemon, session):
    ours = bridge.descriptor
    path = write(home.sessions / f"{session.id}.json", ours | {"pid": session.worker_pid})
    session.rename("with the extension")
    wait_for(lambda: not bridge.is_listening(), "the service to step back")
    assert read_json(path) == ours | {"pid": session.worker_pid}

    path.unlink()
    session.rename("without it")
    assert Bridge(home, session.id).health()[0] == 200


def test_an_idle_daemon_is_not_asked_again_and_again(home, daemon, session):
    roster = Roster(home.agent_dir)
    while roster.refresh():
        pass
    asked = len(daemon.sent("list"))
    session.write_worker_file()  # as the real daemon does for each listing
    assert (roster.refresh(), len(daemon.sent("list"))) == (False, asked)


def test_damaged_worker_files_and_odd_ids_are_passed_over(home, daemon, session):
    for number, content in enumerate(["", "[]", {"supervisorSocketPath": 7}, {"supervisorSocketPath": "/\0"}]):
        write(home.agent_dir / "daemon-workers" / "other" / f"{number}.json", content)
    write(home.agent_dir / "daemon-workers" / "other" / "gone.json", {"supervisorSocketPath": f"{home.path}/gone.sock"})
    write(home.agent_dir / "daemon-workers" / ".DS_Store", "")
    daemon.open_session().id = "../escape"
    roster = Roster(home.agent_dir)
    roster.refresh()
    assert ([one.address.session_id for one in roster.sessions], roster.faults) == ([session.id], [])


@pytest.mark.parametrize(
    ("greeting", "cause"),
    [
        ({"protocol": {"name": "prime-agent.daemon", "version": 8}, "appVersion": "0.12.0"}, "version 8 of its proto"),
        ({"protocol": {"name": "other", "version": 7}}, "does not speak prime-agent.daemon"),
        ({"serverCapabilities": []}, "lacks the capability session_input_admission"),
    ],
)
def test_an_unknown_protocol_is_a_fault_and_gets_no_command(home, daemon, session, greeting, cause):
    daemon.hello |= greeting
    roster = Roster(home.agent_dir)
    roster.refresh()
    [fault] = roster.faults
    assert (cause in fault.detail, roster.sessions, daemon.commands) == (True, [], [])


def test_news_before_the_greeting_is_no_unknown_protocol(home, daemon, session):
    daemon.news.append({"type": "heartbeats_changed"})
    roster = Roster(home.agent_dir)
    roster.refresh()
    assert (len(roster.sessions), roster.faults) == (1, [])


def test_the_sessions_of_another_agent_folder_are_left_alone(home, daemon, session):
    other = write(home.path / "other" / "settings.json", {}).parent
    daemon.open_session().transcript = other / "sessions" / "theirs.jsonl"
    write(home.settings, {})
    roster = Roster(home.agent_dir)
    roster.refresh()
    assert [one.address.session_id for one in roster.sessions] == [session.id]


def test_another_accounts_socket_is_not_used(daemon, monkeypatch):
    owner = os.geteuid()
    monkeypatch.setattr(os, "geteuid", lambda: owner + 1)
    with pytest.raises(protocol.DaemonError, match="belongs to another account"), protocol.connect(daemon.socket_path):
        pass
