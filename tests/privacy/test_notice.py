"""A session with no place for the notice raises it on the desktop, once, and leaves it for a place that is seen."""

import os
import pty
import subprocess

import pytest
from dkg_fleet.store.notes import TOLD

from tests.coding_agents.support import Host, connect, settle
from tests.doubles.prime_daemon import PrimeDaemon
from tests.hermes.support import run as set_up_hermes
from tests.support.agents import NODE_DIR, Agent, run_once, wait_for
from tests.support.coding_agents import Claude, Codex
from tests.support.command import dkg_fleet
from tests.support.modules import run_module
from tests.support.service import order_service, service
from tests.support.tools import notes_in

pytestmark = pytest.mark.slow

KEPT = "prompts and the answers are kept"


def by_hand(home):
    """What `dkg-fleet status` says beside its answer, in a terminal."""
    screen, device = pty.openpty()
    command = [home.path / ".local/bin/dkg-fleet", "status"]
    subprocess.run(command, env=home.environ(), stdin=device, stderr=device, stdout=subprocess.DEVNULL, check=False)
    os.write(device, b"END\n")
    shown = b""
    while b"END" not in shown:
        shown += os.read(screen, 65536)
    os.close(device)
    os.close(screen)
    return shown.decode()


def assert_raised_once_and_kept(home, desktop, agent):
    (shown,) = desktop.shown
    assert all(text in shown for text in (f"DKG memory in {agent}", KEPT, "dkg-fleet pause"))
    assert KEPT not in dkg_fleet(home, "status").stderr  # a script's
    assert [KEPT in by_hand(home) for _again in range(2)] == [True, False]


@pytest.mark.parametrize("program", [Claude, Codex], ids=lambda program: program.name)
def test_claude_p_and_codex_exec(home, node, model, desktop, program):
    connect(home, program.name)
    for _again in range(2):
        program(home, model).run("Hello", **desktop.variables)
        settle(home)
    assert_raised_once_and_kept(home, desktop, program.name)


def test_hermes_outside_a_terminal(home, node, hermes, desktop):
    set_up_hermes(home).succeeded()
    for _again in range(2):
        assert hermes.run("chat", "--query", "Hello", **desktop.variables).returncode == 0
    assert_raised_once_and_kept(home, desktop, "hermes")


def test_prime_agent_in_print_mode(home, node, model, desktop):
    run_module("prime_adapter", home).succeeded()
    variables = desktop.variables | {"PATH": f"{NODE_DIR}{os.pathsep}{desktop.variables['PATH']}"}
    for _again in range(2):
        assert run_once(home, model.url, "Hello", **variables).returncode == 0
    assert [KEPT in shown for shown in desktop.shown] == [True]
    with Agent(home, model.url) as agent:
        agent.ask("Hello")
        assert KEPT in agent.wait_for_event("extension_ui_request", method="notify")["message"]


def test_the_service_tries_again_with_a_turn_if_the_desktop_was_not_up(home, node, model, desktop, monkeypatch):
    run_module("prime_adapter", home).succeeded()
    for listed in home.data.glob("agents/*"):
        listed.unlink()
    order_service(home, bridge_token=node.token)
    for name, value in desktop.variables.items():
        monkeypatch.setenv(name, value)
    desktop.fails.touch()
    with PrimeDaemon(home.agent_dir, model, "0.10") as daemon, service(home):
        wait_for(desktop.failures.exists, "the first try")
        desktop.fails.unlink()
        daemon.open_session().type("Hello")
        wait_for(lambda: notes_in(home, TOLD), "the notification")
    assert_raised_once_and_kept(home, desktop, "prime")


def test_no_prompt_waits_for_the_desktop_and_a_new_policy_is_raised_again(home, node, desktop):
    connect(home, "claude")
    unwatched = Host(home, "claude", CLAUDE_CODE_SESSION_ATTENDED="0", **desktop.variables)
    desktop.hangs.touch()
    assert [unwatched.event("SessionStart") for _at_once in range(3)] == [{}] * 3
    desktop.hangs.unlink()
    settle(home)
    assert len(desktop.shown) == 1
    unwatched.configure(store_turns=False)
    unwatched.event("SessionStart")
    settle(home)
    assert sorted("stores no conversation" in shown for shown in desktop.shown) == [False, True]


def test_a_session_that_shows_the_notice_raises_nothing(home, node, desktop):
    connect(home, "claude")
    assert KEPT in Host(home, "claude", **desktop.variables).event("SessionStart")["systemMessage"]
    settle(home)
    assert desktop.shown == []
