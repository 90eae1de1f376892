"""Which account is at the other end of a loopback connection. Only Linux tells an ordinary user."""

from __future__ import annotations

import contextlib
import sys
from pathlib import Path

TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))

_LOOKS = 3  # the kernel may skip a row while other sockets come and go

Address = tuple[str, int]


def owner(local: Address, remote: Address) -> int | None:
    """The uid behind the socket with these two ends, if it can be seen."""
    ends = _as_in_table(local), _as_in_table(remote)
    for table in TABLES * _LOOKS:
        with contextlib.suppress(OSError):
            for row in map(str.split, table.read_text().splitlines()[1:]):
                # A socket that its process has closed has no inode, and shows root as its owner.
                if row[1].endswith(ends[0]) and row[2].endswith(ends[1]) and row[9] != "0":
                    return int(row[7])
    return None


def _as_in_table(address: Address) -> str:
    host = int.from_bytes(bytes(map(int, address[0].split("."))), sys.byteorder)
    return f"{host:08X}:{address[1]:04X}"
