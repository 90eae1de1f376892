"""What we ask of an operating system, where Linux and macOS differ."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

Address = tuple[str, int]
LONGEST_COMMAND = 2048  # the rest of a command line is not matched


class Running(NamedTuple):
    pid: int
    command: re.Match[str]
    variables: dict[str, str]


class System(ABC):
    @abstractmethod
    def sync(self, descriptor: int) -> None:
        """Return once the file or folder would survive a loss of power."""

    @abstractmethod
    def copy_metadata(self, source: Path, destination: str) -> None:
        """The mode, the times, the ACL and the extended attributes."""

    @abstractmethod
    def is_our_port(self, host: str, port: int) -> bool | None:
        """Whether a connection to this loopback address reaches this account. None if that cannot be told."""

    @abstractmethod
    def socket_owner(self, local: Address, remote: Address) -> int | None:
        """The uid behind the IPv4 socket with these two ends. None if that cannot be told."""

    @abstractmethod
    def rival_hosts(self, host: str) -> list[str]:
        """The addresses to bind, each in turn, to learn whether some listener already takes connections to `host`."""

    @abstractmethod
    def own_processes(self, command: re.Pattern[str]) -> Iterator[Running]:
        """The account's processes whose arguments, joined by spaces, start with a match."""

    @abstractmethod
    def is_recycled(self, pid: int, start: int) -> bool:
        """Whether the pid is seen to be another process than the one that started at `start`.

        That is in the system's own terms: clock ticks since the boot on Linux, centiseconds since 1970 on macOS.
        """
