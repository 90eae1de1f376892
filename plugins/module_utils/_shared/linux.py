"""Linux, which shows its sockets and processes in /proc."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .system_interface import LONGEST_COMMAND, Address, Running, System

PROC = Path("/proc")

_LISTENING = "0A"
_LOOKS = 3  # the kernel may skip a row while other sockets come and go


class _Socket(NamedTuple):
    local: str
    remote: str
    state: str
    uid: int


class Linux(System):
    def sync(self, descriptor: int) -> None:
        os.fsync(descriptor)

    def copy_metadata(self, source: Path, destination: str) -> None:
        import shutil  # which no prompt should wait for

        shutil.copystat(source, destination)  # the ACL and the SELinux label are extended attributes

    def is_our_port(self, host: str, port: int) -> bool | None:
        """Root counts as us: it forwards the ports of containers, and can read our files anyway."""
        for _look in range(_LOOKS):
            owners = {one.uid for one in _sockets() if one.state == _LISTENING and one.local.endswith(f":{port:04X}")}
            if owners:
                return owners <= {0, os.geteuid()}
        return None

    def socket_owner(self, local: Address, remote: Address) -> int | None:
        here, there = _as_in_table(local), _as_in_table(remote)
        seen = (one for _look in range(_LOOKS) for one in _sockets())
        return next((one.uid for one in seen if one.local.endswith(here) and one.remote.endswith(there)), None)

    def rival_hosts(self, host: str) -> list[str]:
        return [host]

    def own_processes(self, command: re.Pattern[str]) -> Iterator[Running]:
        for folder in PROC.glob("[0-9]*"):
            with suppress(OSError):  # it has just ended
                if folder.stat().st_uid != os.geteuid():
                    continue
                if found := command.match(" ".join(_fields(folder / "cmdline"))[:LONGEST_COMMAND]):
                    pairs = (field.partition("=") for field in _fields(folder / "environ"))
                    yield Running(int(folder.name), found, {name: value for name, _equals, value in pairs})

    def is_recycled(self, pid: int, start: int) -> bool:
        fields = _status(pid)
        return len(fields) > 19 and int(fields[19]) != start


def _sockets() -> Iterator[_Socket]:
    for table in ("net/tcp", "net/tcp6"):
        for row in map(str.split, _read(table).decode().splitlines()[1:]):
            if row[9] != "0":  # a socket that its process has closed has no inode, and shows root as its owner
                yield _Socket(row[1], row[2], row[3], int(row[7]))


def _as_in_table(address: Address) -> str:
    host = int.from_bytes(bytes(map(int, address[0].split("."))), sys.byteorder)
    return f"{host:08X}:{address[1]:04X}"


def _status(pid: int) -> list[bytes]:
    """The fields after the program's name, which may itself hold spaces and brackets."""
    return _read(f"{pid}/stat").rpartition(b")")[2].split()


def _fields(path: Path) -> list[str]:
    return os.fsdecode(path.read_bytes()).rstrip("\0").split("\0")


def _read(name: str) -> bytes:
    with suppress(OSError):
        return (PROC / name).read_bytes()
    return b""
