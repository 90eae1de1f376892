"""The stand-in command against a recording of the real one."""

import re

from tests.support.homes import FIXTURES, read_json, write

RECORDING = read_json(FIXTURES / "dkg-cli" / "home-and-cli.json")
# The real node has more: its stores, and keys that the collection never reads.
FILES = {"agent-key.bin", "api.port", "auth.token", "config.json", "daemon.log", "daemon.pid", "wallets.json"}


def dkg(machine, verb):
    done = machine.by_hand(verb)
    return {"argv": ["dkg", verb], "exit": done.returncode, "stdout": done.stdout, "stderr": done.stderr}


def assert_files_are(machine, recorded):
    modes = {path.name: f"{path.stat().st_mode & 0o777:o}" for path in machine.dkg_home.iterdir()}
    assert modes == {name: mode for name, mode in recorded.items() if name in FILES}


def shape(value):
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    return [shape(item) for item in value] if isinstance(value, list) else f"<{type(value).__name__}>"


def test_it_behaves_as_recorded(machine):
    write(machine.config, {**RECORDING["config.json (after the integration calls)"], "apiPort": machine.port}, 0o644)
    assert dkg(machine, "start")["exit"] == 0
    assert not machine.run(fund=False).succeeded()["changed"]  # waits until it answers

    assert_files_are(machine, RECORDING["filesWhileRunning"])
    pid = str(machine.processes()["daemon-worker"].pid)
    assert (machine.dkg_home / "daemon.pid").read_text() == pid
    assert (machine.dkg_home / "api.port").read_text() == str(machine.port)
    token_file = (machine.dkg_home / "auth.token").read_text()
    assert re.sub(r"(?m)^[\w-]{43}$", "<TOKEN>", token_file) == RECORDING["auth.token"]
    assert shape(read_json(machine.dkg_home / "wallets.json")) == RECORDING["wallets.json (shape only)"]

    for call in RECORDING["cli"]:
        assert dkg(machine, call["argv"][1]) == {**call, "stderr": call["stderr"].replace(RECORDING["daemon.pid"], pid)}
    assert_files_are(machine, RECORDING["filesAfterStop"])
