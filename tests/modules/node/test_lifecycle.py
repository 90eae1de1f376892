import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.doubles.node.wire import Reply
from tests.doubles.scripted_server import ScriptedServer
from tests.modules.node.machine import RECORDED_VERSION, kill
from tests.support.agents import wait_for
from tests.support.homes import write


def test_start_waits_for_an_answer_and_stop_keeps_the_nodes_files(machine):
    machine.behave(unready_probes=3)
    result = machine.converge()
    assert (result["changed"], result["started"], result["daemon_url"]) == (True, True, machine.url)
    assert machine.status()["peerId"]
    assert set(machine.logged("probes")) == {"None"}, "a token was sent"
    assert machine.converge(state="configured")["started"]
    secrets = machine.secrets()

    result = machine.converge(state="stopped")
    assert (result["changed"], result["started"]) == (True, False)
    with pytest.raises(ConnectionRefusedError):
        machine.status()
    assert machine.secrets() == secrets
    assert machine.processes() == {}
    assert machine.faucet.requests == []


def test_stopping_where_there_is_no_node_makes_nothing(machine):
    machine.command.unlink()
    assert not machine.converge(state="stopped")["changed"]
    assert machine.home.snapshot() == {}


def test_the_address_is_the_one_that_the_node_announces(machine):
    write(machine.config, {"name": "any-port", "networkConfig": "mainnet-base", "apiPort": 0})
    assert machine.status(machine.converge(port=None)["daemon_url"])["peerId"]


def test_the_command_is_aimed_at_this_node_only(machine):
    machine.hide_processes()  # so that `dkg stop` is used
    with ScriptedServer(Reply(200, {})) as other:
        environment = {"DKG_API_PORT": str(other.port), "http_proxy": other.url}
        for state in ("started", "stopped"):
            assert machine.converge(state=state, dkg_home="~/a $HOME", environment=environment)["changed"]
    assert other.requests == []
    assert (machine.home.path / "a $HOME" / "wallets.json").exists()


def test_a_missing_command_is_refused_before_any_write_and_found_through_bin_dirs(machine):
    environment = {"PATH": str(machine.folder / "empty")}
    assert "The dkg command was not found" in machine.refusal(environment=environment)
    assert machine.converge(environment=environment, bin_dirs=[str(machine.command.parent)])["started"]


def test_two_runs_at_once_start_one_node(machine):
    machine.run(state="configured").succeeded()
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: machine.run().succeeded(), range(2)))
    assert sorted(result["changed"] for result in results) == [False, True]
    assert machine.logged("calls") == ["start"]


def test_a_crashed_node_counts_as_stopped_and_is_started_again(machine):
    machine.run().succeeded()
    machine.kill_daemons()
    assert not machine.converge(state="stopped")["changed"]
    assert machine.converge()["changed"]
    assert machine.status()["peerId"]


def test_a_recycled_pid_is_never_signalled(machine):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        write(machine.dkg_home / "daemon.pid", str(bystander.pid))
        assert not machine.converge(state="stopped")["changed"]
        assert machine.converge()["changed"]
        assert bystander.poll() is None


def test_a_boot_that_outlasts_the_command_is_waited_for(machine):
    machine.behave(slow_boot=True)
    assert machine.converge()["version"] == RECORDED_VERSION
    assert machine.logged("calls") == ["start"]


def test_a_supervisor_that_gives_up_ends_the_wait(machine):
    machine.behave(crashes=True)
    assert "`dkg start` exited with 1" in machine.run(timeout=3600)["msg"]


def test_a_node_between_a_crash_and_its_next_try_is_stopped_for_good(machine):
    machine.behave(retry_seconds=3600)
    machine.run().succeeded()
    kill(machine.processes()["daemon-worker"])
    assert list(machine.processes()) == ["daemon-supervisor"]
    assert machine.converge(state="stopped")["changed"]
    assert machine.processes() == {}


def test_a_node_that_will_not_end_is_named_and_not_killed(machine):
    machine.behave(ignores_sigterm=True)
    machine.run().succeeded()
    message = machine.run(state="stopped", timeout=0.2)["msg"]
    assert f"Its process {machine.processes()['daemon-worker'].pid} was not killed" in message


def test_a_restart_happens_once_and_cures_a_node_that_hangs(machine):
    assert machine.run(state="restarted").succeeded()["started"]
    machine.behave(unready_probes=10**9)
    assert machine.run(state="restarted", timeout=0.2).failed
    machine.behave()
    predicted, result = (machine.run(state="restarted", check=check).succeeded() for check in (True, False))
    assert [step.split()[0] for step in result["steps"]] == ["stop", "start"]
    assert predicted["steps"] == result["steps"]
    assert machine.logged("calls") == ["start"] * 3


def test_another_node_of_the_account_is_left_running(machine):
    machine.run().succeeded()
    other = {"dkg_home": "~/.dkg-2", "port": machine.reserve_port()}
    write(machine.home.path / ".dkg-2" / "daemon.pid", (machine.dkg_home / "daemon.pid").read_text())
    assert machine.converge(**other)["changed"]
    assert machine.converge(state="stopped", **other)["changed"]
    assert not machine.converge()["changed"]


@pytest.mark.parametrize("pid", ["", "0", "-1", "nonsense", "9" * 30])
def test_a_damaged_pid_file_names_no_process(machine, pid):
    write(machine.dkg_home / "daemon.pid", pid)
    assert not machine.converge(state="stopped")["changed"]


def test_another_node_on_the_port_is_not_taken_for_this_one(machine):
    with ScriptedServer(Reply(200, {"name": "a-neighbours", "peerId": "12D3"})) as neighbour:
        write(machine.dkg_home / "api.port", str(neighbour.port))
        assert not machine.converge(state="stopped")["changed"]
        assert f"another account's node, has port {neighbour.port}" in machine.refusal(port=neighbour.port)
    assert {request.method for request in neighbour.requests} == {"GET"}


@pytest.mark.parametrize("is_visible", [True, False], ids=["here", "in a container"])
def test_a_live_node_without_its_files_is_known_by_its_name_on_the_configured_port(machine, is_visible):
    if not is_visible:
        machine.hide_processes()
    machine.run().succeeded()
    for name in ("daemon.pid", "api.port"):
        (machine.dkg_home / name).unlink()
    result = machine.converge()
    assert (result["changed"], result["started"], result["daemon_url"]) == (False, True, machine.url)
    assert machine.converge(state="stopped")["changed"]
    assert machine.logged("calls") == ["start"] + ["stop"] * (not is_visible)
    wait_for(lambda: not machine.processes(), "the node's end")


def test_a_node_that_never_answers_fails_and_can_be_stopped(machine):
    machine.behave(unready_probes=10**9)
    result = machine.run(timeout=0.2)
    assert (result.failed, result["changed"]) == (True, True)
    assert "did not answer" in result["msg"]
    assert str(machine.dkg_home / "daemon.log") in result["msg"]
    wait_for((machine.dkg_home / "api.port").exists, "the daemon's port")
    assert "did not answer" in machine.refusal(timeout=0.2)
    assert machine.converge(state="stopped")["changed"]


def test_a_damaged_config_does_not_keep_a_node_running(machine):
    machine.run().succeeded()
    write(machine.config, "{")
    assert machine.converge(state="stopped")["changed"]


@pytest.mark.parametrize(("verb", "state"), [("start", "started"), ("stop", "stopped")])
def test_the_commands_complaint_is_shown_without_its_secrets(machine, verb, state):
    machine.run().succeeded()
    machine.kill_daemons()
    if verb == "stop":  # only a node whose processes are out of sight is stopped through the command
        machine.hide_processes()
        machine.run().succeeded()
    secrets = machine.secrets()
    piece = secrets[0][20:32]
    machine.behave(**{f"{verb}_error": f"Bad store near {piece}: {' '.join(secrets)}"})

    result = machine.run(state=state)
    assert f"`dkg {verb}` exited with 1: 'Bad store near" in result["msg"]
    assert not any(secret in json.dumps(result) for secret in (*secrets, piece))


def test_a_command_that_cannot_run(machine):
    write(machine.command, "#!/no/such/node\n")
    assert "`dkg start` could not be run" in machine.run()["msg"]


@pytest.mark.slow
def test_a_command_that_hangs_is_ended(machine):
    write(machine.command, "#!/bin/sh\nexec sleep 600\n")
    assert "`dkg start` did not end within" in machine.run(timeout=0.1)["msg"]
