"""Which processes are taken for a node's. Each of them gets SIGTERM when the node is stopped."""

import os

import pytest

from plugins.module_utils._node import daemon
from plugins.module_utils._shared import linux
from tests.support.homes import write

FNM = "/Users/ada/Library/Application Support/fnm/v22/bin/node"
CLI = "/home/ada b/.local/lib/node_modules/@origintrail-official/dkg/dist/cli.js"


@pytest.fixture
def is_found(home, tmp_path, monkeypatch):
    monkeypatch.setattr(linux, "PROC", tmp_path / "proc")

    def look(command, **variables):
        write(tmp_path / "proc/7/cmdline", "\0".join([*command, ""]))
        write(tmp_path / "proc/7/environ", "".join(f"{name}={value}\0" for name, value in variables.items()))
        return bool(daemon.processes_of(home.dkg_home))

    return look


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ([FNM, "--max-old-space-size=4096", CLI, "daemon-supervisor"], True),
        (["/usr/bin/nodejs", CLI, "daemon-foreground-worker"], True),
        (["node", "/usr/bin/dkg", "start", "--relay-preferred", "/ip4/x", "-f"], True),
        (["node", "/usr/bin/dkg", "start"], False),
        (["node", "/usr/bin/dkg", "logs", "-f"], False),
        (["node", "/opt/other/cli.js", "daemon-worker"], False),
        (["/usr/bin/tmux", "new", "/usr/bin/node", "/usr/bin/dkg", "start", "-f"], False),
        (["grep", CLI, "daemon-worker"], False),
    ],
)
def test_by_their_command_line(home, is_found, command, expected):
    assert is_found(command, HOME=home.path) == expected


def test_by_their_home(home, is_found):
    worker = ["node", CLI, "daemon-worker"]
    os.symlink(home.path, home.path / "link")
    assert is_found(worker, HOME="/elsewhere", DKG_HOME=f"{home.path}/link/.dkg/")
    assert not is_found(worker, HOME=home.path, DKG_HOME=home.path / ".dkg-2")
    (home.path / ".dkg-dev").mkdir()
    assert not is_found(worker, HOME=home.path), "it may be a source checkout's"
    write(home.dkg_home / "daemon.pid", "7")
    assert is_found(worker, HOME=home.path)
