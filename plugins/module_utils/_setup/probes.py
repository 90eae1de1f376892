"""Probes that run side by side under one deadline, and what they can tell of a process and its port."""

from __future__ import annotations

import errno
import os
import socket
import threading
import time
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, cast

from .._shared.errors import DkgError
from .._shared.system import system

T = TypeVar("T")

LONGEST_TIMEOUT_SECONDS = 86400
# Time for a probe that watches the deadline itself to report its own, more exact error.
_GRACE_SECONDS = 0.25


if TYPE_CHECKING:
    from psutil import Process

# Linux counts a start time from a boot time that it rounds, and that moves when the clock is set.
_START_TIME_SLACK_SECONDS = 5


class Deadline:
    def __init__(self, seconds: float) -> None:
        if not 0 < seconds <= LONGEST_TIMEOUT_SECONDS:
            raise DkgError(f"timeout must be more than 0 and at most {LONGEST_TIMEOUT_SECONDS} seconds.")
        self.at = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self.at - time.monotonic(), 0.001)


IMPORT_LOCK = threading.RLock()
"""For an import in a thread. Before Python 3.10, zipimport hands a second thread the module that is half loaded."""


class Probe(Generic[T]):
    """Starts at once. Its thread is a daemon, so that even a name lookup that hangs cannot hold the module up."""

    def __init__(self, deadline: Deadline, work: Callable[[], T], *, if_late: T) -> None:
        self._give_up_at = time.monotonic() + deadline.left + _GRACE_SECONDS
        self._value = if_late
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def result(self) -> T:
        self._thread.join(self._give_up_at - time.monotonic())
        if self._error:
            raise self._error
        return self._value

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._value = work()
        except Exception as error:  # raised again in the thread that asks for the result
            self._error = error


class Cache:
    """What the agents of one run have in common, worked out once."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def get(self, key: Hashable, work: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._values:
                self._values[key] = work()
            return cast("T", self._values[key])


def has_psutil() -> bool:
    """It is imported on first use, which a run with no live session never reaches."""
    try:
        import psutil  # noqa: F401  # pylint: disable=unused-import
    except ImportError:
        return False
    return True


class ProcessMismatch(NamedTuple):
    detail: str
    is_gone: bool  # the process that opened the port has ended
    holds_port: bool = False


def check_process(pid: int, port: int, *, alive_at: float) -> ProcessMismatch | None:
    """Why a token must not be sent to `port`, where `pid` said at the time `alive_at` that it was listening."""
    try:
        os.kill(pid, 0)
    except PermissionError:
        return ProcessMismatch(f"its pid {pid} was recycled for another account's process", is_gone=True)
    except ProcessLookupError:
        return ProcessMismatch(f"its process {pid} has ended", is_gone=True)
    if not has_psutil():
        return None
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return ProcessMismatch(f"its process {pid} is a zombie", is_gone=True)
        holds_port = port in _listening_ports(process)
        if _are_start_times_reliable() and process.create_time() > alive_at + _START_TIME_SLACK_SECONDS:
            return ProcessMismatch(
                f"its pid {pid} was recycled for a newer process", is_gone=True, holds_port=holds_port
            )
    except psutil.Error:
        return ProcessMismatch(f"its process {pid} has ended, or is not this account's to inspect", is_gone=False)
    if not holds_port:
        return ProcessMismatch(f"its process {pid} no longer owns port {port}", is_gone=False)
    return None


def is_port_taken(host: str, port: int) -> bool:
    """Found by binding without listening, which no firewall asks the developer about."""
    for address in system.rival_hosts(host):
        try:
            with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as trial:
                trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                trial.bind((address, port))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                return True
    return False


def _listening_ports(process: Process) -> set[int]:
    connections = getattr(process, "net_connections", None) or process.connections  # renamed in psutil 6
    return {one.laddr.port for one in connections("tcp") if one.status == "LISTEN" and one.laddr}


def _are_start_times_reliable() -> bool:
    """WSL2 stands still while Windows sleeps, and afterwards every process seems that much younger."""
    return "microsoft" not in os.uname().release.lower()
