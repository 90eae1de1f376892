"""The macOS side, against what Apple's manual says that its programs print and its calls do. No Mac recorded these."""

import ctypes
import errno
import os
from types import SimpleNamespace

import pytest

from plugins.module_utils._shared import disk, macos
from tests.support.homes import write

mac = macos.MacOS()


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setattr(macos, "PROGRAMS", str(tmp_path))
    return lambda name, script: write(tmp_path / name, f"#!/bin/sh\n{script}\n", 0o755)


@pytest.mark.parametrize(
    ("sockets", "host", "is_ours"),
    [
        ({"IPv4": "127.0.0.1"}, "127.0.0.1", True),
        ({"IPv4": "*"}, "127.0.0.1", True),
        ({"IPv6": "[::1]"}, "::1", True),
        ({"IPv4": "127.0.0.1", "IPv6": "[::1]"}, "localhost", True),
        # In each of these another account may have the address that a connection would reach.
        ({"IPv4": "127.0.0.1"}, "localhost", None),
        ({"IPv6": "*"}, "127.0.0.1", None),
        ({"IPv4": "192.0.2.7"}, "127.0.0.1", None),
    ],
)
def test_one_of_our_sockets_has_to_cover_the_address(program, sockets, host, is_ours):
    files = "".join(f"f12\nt{family}\nn{address}:8642\n" for family, address in sockets.items())
    program("lsof", f"printf 'p4711\n{files}'")
    assert mac.is_our_port(host, 8642) is is_ours


@pytest.mark.parametrize(("script", "is_ours"), [("exit 1", False), ("echo failed >&2; exit 1", None), (None, None)])
def test_lsof_finding_nothing_is_told_from_lsof_failing(program, script, is_ours):
    if script:
        program("lsof", script)
    assert mac.is_our_port("127.0.0.1", 8642) is is_ours


def test_ps_pads_its_columns(program):
    program("ps", """case $2 in lstart=) echo 'Tue Mar  3 09:05:07 2026    ';; esac""")
    assert [mac.is_recycled(4711, start) for start in (177252870781, 177252860000)] == [False, True]
    program("ps", "exit 1")
    assert not mac.is_recycled(4711, 1)


@pytest.fixture
def kernel(monkeypatch):
    """Writes go through the macOS side. Its calls are listed, and fail as `errors` says."""
    kernel = SimpleNamespace(calls=[], errors={})

    def fcntl(_descriptor, command):
        kernel.calls.append(("fcntl", command))
        if number := kernel.errors.get("fcntl"):
            raise OSError(number, os.strerror(number))

    def copyfile(source, _destination, state, flags):
        kernel.calls.append(("copyfile", source, state, flags))
        ctypes.set_errno(kernel.errors.get("copyfile", 0))
        return -1 if "copyfile" in kernel.errors else 0

    monkeypatch.setattr(disk, "system", mac)
    monkeypatch.setattr(macos, "fcntl", SimpleNamespace(fcntl=fcntl))
    monkeypatch.setattr(ctypes, "CDLL", lambda *_, **__: SimpleNamespace(copyfile=copyfile))
    monkeypatch.setattr(os, "fsync", lambda _descriptor: kernel.calls.append("fsync"))
    return kernel


def test_a_write_copies_the_metadata_and_flushes_the_drive_for_the_file_and_its_folder(kernel, tmp_path):
    path = write(tmp_path / "settings.json", "old", 0o640)
    disk.write(path, b"new", like=path)
    assert kernel.calls == [("copyfile", bytes(path), None, 0b101), ("fcntl", 51), ("fcntl", 51)]
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_network_home_that_can_do_neither_is_still_written_and_synced(kernel, tmp_path):
    kernel.errors.update(fcntl=errno.ENOTSUP, copyfile=errno.ENOTSUP)
    path = write(tmp_path / "settings.json", "old")
    disk.write(path, b"new", like=path)
    assert (path.read_text(), kernel.calls.count("fsync")) == ("new", 2)


@pytest.mark.parametrize("call", ["fcntl", "copyfile"])
def test_any_other_failure_leaves_the_file_as_it_was(kernel, tmp_path, call):
    kernel.errors[call] = errno.ENOSPC
    path = write(tmp_path / "settings.json", "old")
    with pytest.raises(OSError, match="No space"):
        disk.write(path, b"new", like=path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
