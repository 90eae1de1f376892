"""Setup chooses the service, and health tells how it stands. The manager is a double; the service is the real one."""

import os
import shutil
import signal
import subprocess
import time

import pytest

from plugins.module_utils._agents.prime.program import find_program
from plugins.module_utils._shared.service_files import ServiceFiles
from tests.doubles.prime_daemon import PrimeDaemon
from tests.doubles.service_manager import ServiceManager
from tests.support.agents import wait_for
from tests.support.bridge import Bridge
from tests.support.homes import without_store, write
from tests.support.modules import run_module
from tests.support.prime import converge, health, run, without_backups

pytestmark = pytest.mark.slow

UNIT = ".config/systemd/user/dkg-fleet.service"


def install_agent(home, version):
    usage = "--model" if version.startswith("0.10") else "--extension"
    script = f'#!/bin/sh\nif [ "$1" = --help ]; then echo "{usage}"; else echo {version}; fi >&2\n'
    return write(home.path / ".local/bin/prime-agent", script, 0o755)


@pytest.fixture
def manager(tmp_path, home):
    with ServiceManager(tmp_path / "manager", home.path, runs_programs=True) as double:
        yield double


@pytest.fixture
def logged_in(manager):
    return {"environment": manager.environ}


@pytest.fixture
def daemon(home, model):
    with PrimeDaemon(home.agent_dir, model, "0.10") as running:
        yield running


def test_on_0_10_chat_and_memory_work_and_removal_leaves_nothing(home, node, manager, logged_in, daemon):
    install_agent(home, "0.10.5")
    session = daemon.open_session()
    before = home.snapshot()
    foretold = run(home, check=True, **logged_in)
    result = run(home, **logged_in).succeeded()
    assert (result["status"], result["service"]["state"], result.warnings) == ("configured", "running", "")
    assert (foretold["steps"], foretold["service"]) == (result["steps"], result["service"])

    Bridge(home, session.id)
    found = health(home, **logged_in)
    assert (found["status"], found.failing) == ("ready", {})
    assert "Hello" in run_module("prime_message", home, text="Hello").succeeded()["text"]
    wait_for(lambda: [turn.user for turn in node.turns] == ["Hello"], "the turn")
    again = run(home, **logged_in)
    assert (again["steps"], again["reload_needed"]) == ([], [])

    second = subprocess.run([home.path / ".local/bin/dkg-fleet", "serve"], env=home.environ(), capture_output=True)
    assert (second.returncode, b"already running" in second.stderr) == (1, True)

    run(home, state="absent", **logged_in).succeeded()
    assert (manager.running, without_backups(without_store(home)).keys()) == ({}, before.keys())


def test_an_update_of_the_agent_shows_in_health_and_the_next_run_follows_it(home, node, manager, logged_in):
    program = install_agent(home, "0.9.8")
    assert converge(home, **logged_in)["service"]["state"] == "off"
    assert (health(home, **logged_in)["status"], manager.calls) == ("idle", [])

    install_agent(home, "0.10.2")
    found = health(home, **logged_in)
    assert (found["status"], list(found.failing)) == ("degraded", ["agent"])
    assert "prime_adapter_service" in found.failing["agent"]["fix"]
    refused = run(home, service=False, **logged_in)
    assert (refused["status"], "loads no extensions" in refused.warnings) == ("degraded", True)
    run(home, **logged_in).succeeded()
    assert health(home, **logged_in)["status"] == "idle"

    program.unlink()
    assert run(home, **logged_in)["steps"] == []
    install_agent(home, "0.9.8")
    run(home, **logged_in).succeeded()
    assert (manager.running, (home.path / UNIT).exists(), list(home.state_dir.glob("service*"))) == ({}, False, [])


def test_health_says_why_the_service_does_not_work(home, node, manager, logged_in, daemon):
    def failure():
        found = health(home, timeout=2, **logged_in)
        return found["status"], found.failing.get("service", {}).get("detail", "")

    files = ServiceFiles(home.state_dir)
    run(home, service=True, **logged_in).succeeded()
    daemon.hello["protocol"] = {"name": "prime-agent.daemon", "version": 8}
    daemon.open_session()
    wait_for(lambda: files.read_status().faults, "the fault")
    assert failure()[0] == "degraded"
    assert "version 8 of its protocol" in failure()[1]

    pid = files.read_status().pid
    os.kill(pid, signal.SIGSTOP)
    os.utime(files.status, (time.time() - 300,) * 2)
    assert "is stuck" in failure()[1]
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: not files.is_served(), "the kill")
    assert failure() == ("degraded", "The service does not run, so there is no chat and no turn is stored.")
    (home.path / UNIT).unlink()
    assert failure()[0] == "drifted"


def test_a_service_that_starts_after_a_kill_clears_the_old_descriptors(home, node, manager, logged_in, daemon):
    run(home, service=True, **logged_in).succeeded()
    ended, kept = daemon.open_session(), daemon.open_session()
    Bridge(home, kept.id)
    killed = Bridge(home, ended.id).descriptor["pid"]
    os.kill(killed, signal.SIGKILL)
    ended.stop()
    manager.set(running={}, pids={})
    wait_for(lambda: not ServiceFiles(home.state_dir).is_served(), "the kill")
    run(home, service=True, **logged_in).succeeded()
    wait_for(lambda: Bridge(home, kept.id).descriptor["pid"] != killed, "the new descriptor")
    assert [path.stem for path in home.sessions.iterdir()] == [kept.id]


def test_one_unit_serves_two_agent_folders_until_the_last_one_goes(home, node, manager, logged_in):
    other = {"agent_dir": "~/other", "register_with_node": False, **logged_in}
    run(home, service=True, **logged_in).succeeded()
    run(home, service=True, **other).succeeded()
    wait_for(ServiceFiles(home.path / "other" / home.state_dir.name).is_served, "the second folder")
    pids = manager.pids
    run(home, state="disconnected", **logged_in).succeeded()
    wait_for(lambda: not ServiceFiles(home.state_dir).is_served(), "the first folder to be let go")
    assert manager.pids == pids
    run(home, state="absent", **other).succeeded()
    assert (manager.running, (home.path / UNIT).exists()) == ({}, False)


def test_a_service_whose_release_is_replaced_goes_over_to_the_new_one(home, node, manager, logged_in):
    """As when the setup of another agent, which knows nothing of the service, upgrades the command."""
    run(home, service=True, **logged_in).succeeded()
    other = shutil.copytree(home.release, home.release.with_name("f" * 16))
    (write(home.data / "next", other.name + "\n")).rename(home.data / "current")
    wait_for(lambda: ServiceFiles(home.state_dir).read_status().release == other.name, "the new release")


def test_a_command_that_cannot_be_installed_is_a_problem_and_gets_no_unit(home, node, logged_in):
    write(home.path / ".local/bin/dkg-fleet", "Somebody else's")
    result = converge(home, service=True, **logged_in)
    assert (result["status"], result["service"]["state"], (home.path / UNIT).exists()) == ("degraded", "off", False)


def test_with_nobody_logged_in_the_files_wait(home, node, manager, logged_in):
    manager.set(is_logged_in=False)
    before = home.snapshot()
    result = converge(home, service=True, **logged_in)
    assert ("login" in result.warnings, (home.path / UNIT).exists(), manager.running) == (True, True, {})
    converge(home, state="absent", **logged_in)
    assert home.snapshot() == before


@pytest.mark.parametrize(
    "prefix",
    [
        ".nvm/versions/node/v22.1.0",
        ".config/nvm/versions/node/v22.1.0",
        ".local/share/fnm/node-versions/v22.1.0/installation",
        "Library/Application Support/fnm/node-versions/v22.1.0/installation",
        ".asdf/installs/nodejs/22.1.0",
        ".local/share/mise/installs/node/22.1.0",
        ".local/share/mise/installs/npm-prime-agent/0.8.0",
        ".volta/tools/image/packages/prime-agent",
        ".local/share/pnpm",
    ],
)
def test_the_agents_version_is_found_without_the_developers_path(home, monkeypatch, prefix):
    monkeypatch.setenv("PATH", os.defpath)
    root, is_pnpm = home.path / prefix, prefix.endswith("pnpm")
    package = root / ("global/5" if is_pnpm else "lib") / "node_modules/prime-agent"
    write(package / "package.json", {"name": "prime-agent", "version": "0.8.0"})
    needs_node = "#!/bin/sh\nexit 127\n"
    if is_pnpm:
        write(root / "prime-agent", needs_node, 0o755)
    else:
        (root / "bin").mkdir()
        (root / "bin/prime-agent").symlink_to(write(package / "dist/cli.js", needs_node, 0o755))
    assert find_program(home.path, 60).version == "0.8.0"

    monkeypatch.setenv("PATH", f"{root / 'bin'}:{os.defpath}")
    install_agent(home, "0.10.5")
    assert find_program(home.path, 60).version == "0.10.5"
