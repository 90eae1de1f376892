import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.doubles.node.server import exchange
from tests.doubles.node.wire import Reply
from tests.doubles.scripted_server import ScriptedServer
from tests.support.agents import wait_for
from tests.support.crashes import age
from tests.support.homes import write
from tests.support.playbooks import TARGET_PYTHON


def status_of(url):
    with exchange(url, "GET", "/api/status") as response:
        return response.status


def test_start_waits_for_an_answer_and_stop_keeps_the_nodes_files(machine):
    machine.behave(unready_probes=3)
    result = machine.converge()
    assert (result["changed"], result["started"], result["daemon_url"]) == (True, True, machine.url)
    assert status_of(machine.url) == 200
    assert set(machine.logged("probes")) == {"None"}, "a token was sent"
    assert machine.converge(state="configured")["started"]
    secrets = machine.secrets()

    result = machine.converge(state="stopped")
    assert (result["changed"], result["started"]) == (True, False)
    with pytest.raises(ConnectionRefusedError):
        status_of(machine.url)
    assert machine.secrets() == secrets
    assert machine.logged("calls") == ["start", "stop"]
    assert machine.faucet.requests == []


def test_stopping_where_there_is_no_node_makes_nothing(machine):
    machine.command.unlink()
    assert not machine.converge(state="stopped")["changed"]
    assert machine.home.snapshot() == {}


def test_the_address_is_the_one_that_the_node_announces(machine):
    write(machine.config, {"name": "any-port", "networkConfig": "mainnet-base", "apiPort": 0})
    assert status_of(machine.converge(port=None)["daemon_url"]) == 200


def test_the_command_is_aimed_at_this_node_only(machine):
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
    assert status_of(machine.url) == 200


def test_a_recycled_pid_is_never_signalled(machine):
    """Only psutil can tell that the process is newer than the file; without it, the remedy is named."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        age(write(machine.dkg_home / "daemon.pid", str(bystander.pid)), 3600)
        if subprocess.run([TARGET_PYTHON, "-c", "import psutil"], capture_output=True).returncode == 0:
            assert machine.converge()["changed"]
        else:
            assert "daemon.pid names is not the node, remove that file" in machine.refusal(timeout=0.2)
        assert bystander.poll() is None


@pytest.mark.parametrize("pid", ["", "0", "-1", "nonsense", "9" * 30])
def test_a_damaged_pid_file_names_no_process(machine, pid):
    write(machine.dkg_home / "daemon.pid", pid)
    assert not machine.converge(state="stopped")["changed"]


def test_another_node_on_the_port_is_not_taken_for_this_one(machine):
    with ScriptedServer(Reply(200, {"name": "a-neighbours", "peerId": "12D3"})) as neighbour:
        write(machine.dkg_home / "api.port", str(neighbour.port))
        assert not machine.converge(state="stopped")["changed"]
        conflict = f"perhaps another account's node, has port {neighbour.port}"
        assert conflict in machine.run(port=neighbour.port, check=True).warnings
        result = machine.run(port=neighbour.port, timeout=0.5)
    assert result.failed
    assert "did not answer" in result["msg"]
    assert {request.method for request in neighbour.requests} == {"GET"}


def test_a_node_whose_pid_means_nothing_here_is_not_started_twice(machine):
    machine.run().succeeded()
    write(machine.dkg_home / "daemon.pid", "999999999")  # as from inside a container
    assert not machine.converge()["changed"]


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
    if verb == "start":
        machine.kill_daemons()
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
