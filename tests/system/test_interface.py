"""The interface, on real sockets, processes and files. Linux has lsof and ps too, so it also runs the macOS side."""

import os
import socket
import subprocess
import sys

import psutil
import pytest

from plugins.module_utils._setup import probes
from plugins.module_utils._shared.macos import MacOS
from plugins.module_utils._shared.system import system as ours
from tests.support.homes import ROOT, write
from tests.support.prime import run

IS_MAC = sys.platform == "darwin"


@pytest.fixture(params=[ours] if IS_MAC else [ours, MacOS()], ids=lambda system: type(system).__name__)
def system(request):
    return request.param


def test_a_port_is_ours_while_we_listen_on_it(system):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        assert system.is_our_port(*address) is True
    assert not system.is_our_port(*address)


def test_a_wildcard_listener_takes_the_port(system, monkeypatch):
    monkeypatch.setattr(probes, "system", system)
    with socket.socket() as holder:
        holder.bind(("0.0.0.0", 0))
        port = holder.getsockname()[1]
        holder.listen()
        assert probes.is_port_taken("127.0.0.1", port)
        assert system.is_our_port("127.0.0.1", port) is True
    assert not probes.is_port_taken("127.0.0.1", port)


def test_a_recycled_pid_is_told_by_the_start_that_hermes_records(system):
    since = 0 if isinstance(system, MacOS) else psutil.boot_time()
    start = round((psutil.Process().create_time() - since) * 100)
    assert not system.is_recycled(os.getpid(), start)
    assert system.is_recycled(os.getpid(), start - 1000)


def test_an_edit_keeps_the_acl_and_the_extended_attributes(home):
    def shell(*command):
        return subprocess.check_output([*command, home.settings], text=True)

    def metadata():
        if IS_MAC:
            return shell("/bin/ls", "-le").splitlines()[1:], shell("/usr/bin/xattr", "-p", "user.tag").strip()
        return shell("getfacl", "-cp").splitlines(), os.getxattr(home.settings, "user.tag").decode()

    write(home.settings, "{}")
    if IS_MAC:
        shell("/bin/chmod", "+a", "nobody allow read")
        shell("/usr/bin/xattr", "-w", "user.tag", "blue")
    else:
        shell("setfacl", "-m", "u:nobody:r")
        os.setxattr(home.settings, "user.tag", b"blue")
    before = metadata()
    assert ("nobody" in str(before[0]), before[1]) == (True, "blue")
    for state in ("present", "absent"):
        assert run(home, state=state).succeeded()["changed"]
        assert metadata() == before


def test_the_other_systems_side_is_not_imported():
    code = "import sys, dkg_fleet.shared.disk; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-SBc", code], cwd=ROOT / "extension", text=True).split()
    assert not {"ctypes", f"dkg_fleet.shared.{'linux' if IS_MAC else 'macos'}"} & set(loaded)
