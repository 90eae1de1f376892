"""`dkg-fleet` in a shell: pipes, completion, its version, and a terminal."""

import os
import pty
import subprocess

import pytest

from plugins.plugin_utils._payload import VERSION
from tests.support import prime
from tests.support.command import dkg_fleet, remembered
from tests.support.workers import await_worker

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _installed(home, node):
    prime.run(home).succeeded()
    await_worker(home)


def test_memory_goes_through_pipes(home):
    dkg_fleet(home, "add", "-", piped="\ufeffTea is green.\r\n")
    exported = dkg_fleet(home, "export", "-").stdout
    assert exported.endswith('{"type": "end"}\n')
    dkg_fleet(home, "erase", "--all", "--yes")
    cut = dkg_fleet(home, "import", "-", piped=exported.rpartition("{")[0])
    assert (cut.returncode, "the input is incomplete" in cut.stderr, remembered(home)) == (1, True, [])
    assert dkg_fleet(home, "import", "-", "--erased", piped=exported).returncode == 0
    assert remembered(home) == ["Tea is green."]
    assert dkg_fleet(home, "log").stdout.count("a pipe") == 2


def test_the_version_names_the_collections_and_the_release(home):
    assert dkg_fleet(home, "--version").stdout == f"dkg-fleet {VERSION} (release {home.release.name})\n"


def test_bash_completes_verbs_and_their_options(home):
    script = dkg_fleet(home, "completion", "bash").stdout

    def completed(*words):
        ask = f'COMP_WORDS=(dkg-fleet "$@"); COMP_CWORD={len(words)}; _dkg_fleet; echo "${{COMPREPLY[@]}}"'
        return subprocess.check_output(["bash", "-c", script + ask, "bash", *words], text=True).split()

    assert completed("ex") == ["exclude", "export"]
    assert completed("list", "--s") == ["--since"]
    assert completed("export", "") == []  # so that the shell offers files


def test_a_slow_verb_says_so_on_a_terminal_and_clears_the_line(home, node):
    node.inject("/api/query", delay=3, times=1)
    screen, device = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": device}
    done = subprocess.run([home.path / ".local/bin/dkg-fleet", "sync"], env=home.environ(), text=True, **streams)
    os.close(device)
    with open(screen, "rb", buffering=0) as terminal:
        shown = terminal.read(4096)
    assert (b"sync: still working" in shown, shown.endswith(b"\r\x1b[K")) == (True, True)
    assert done.stdout == "Nothing waits for the node.\n"
