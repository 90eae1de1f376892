"""Is the process behind a pid still the one that opened a port? Most of this needs psutil."""

from __future__ import annotations

import errno
import os
import platform
import socket
from typing import NamedTuple

from .._runtime.system.current import system

try:
    import psutil
except ImportError:
    HAS_PSUTIL = False
else:
    HAS_PSUTIL = True

# Linux counts a start time from a boot time that it rounds, and that moves when the clock is set.
_START_TIME_SLACK_SECONDS = 5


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
    if not HAS_PSUTIL:
        return None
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


def _listening_ports(process: psutil.Process) -> set[int]:
    connections = getattr(process, "net_connections", None) or process.connections  # renamed in psutil 6
    return {one.laddr.port for one in connections("tcp") if one.status == psutil.CONN_LISTEN and one.laddr}


def _are_start_times_reliable() -> bool:
    """WSL2 stands still while Windows sleeps, and afterwards every process seems that much younger."""
    return "microsoft" not in platform.release().lower()
