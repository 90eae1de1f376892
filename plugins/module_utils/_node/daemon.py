"""Is the node of a DKG home running, and does it answer? Only its public status is asked for, with no token."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .._engine.processes import check_process, is_port_taken
from .._runtime import disk
from .._runtime.node import http
from .._runtime.node.address import read_announced_url
from .._runtime.system.current import system
from .config import Config

_PROBE_SECONDS = 2
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Daemon:
    config: Config
    url: str
    is_running: bool
    answers: bool

    @classmethod
    def observe(cls, config: Config) -> Daemon:
        dkg_home = config.path.parent
        announced = urlsplit(read_announced_url(dkg_home) or "").port
        status = _status(_url(config.host, announced)) if announced else {}
        answers = bool(status.get("peerId"))
        # A crash leaves both files, and another account's node may have the port by now. A node in a container has
        # a pid that means nothing here. The name tells these two apart.
        is_running = _process_lives(dkg_home / "daemon.pid", announced) or (
            answers and config.name is not None and status.get("name") == config.name
        )
        port = announced if is_running and announced else config.port
        return cls(config, _url(config.host, port), is_running, is_running and answers)

    @property
    def dkg_home(self) -> Path:
        return self.config.path.parent

    def wait_until(self, condition: Callable[[Daemon], bool], seconds: float) -> Daemon:
        """The daemon as it is when the condition holds, or when the time is up."""
        deadline = time.monotonic() + seconds
        while not condition(daemon := Daemon.observe(self.config)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return daemon

    def port_conflict(self) -> str:
        """A sentence if the node is not running and something else has its port."""
        if self.is_running or not is_port_taken(self.config.host, self.config.port):
            return ""
        return (
            f"Another program, perhaps another account's node, has port {self.config.port}. "
            f"Give this node its own: set port for a new one, or apiPort in {self.config.path}."
        )

    def clear_stale_files(self) -> None:
        """`dkg start` takes a recycled pid for a running node, and an old api.port would pass for the new one."""
        for name in ("api.port", "daemon.pid"):
            disk.remove(self.dkg_home / name)


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _status(url: str) -> dict[str, Any]:
    with suppress(http.NoAnswerError, ValueError):  # the latter for an apiHost that is no host
        reply = http.call("GET", f"{url}/api/status", headers={}, timeout=_PROBE_SECONDS)
        if reply.status == 200:
            return reply.body
    return {}


def _process_lives(pid_file: Path, port: int | None) -> bool:
    pid = (disk.read(pid_file) or b"").decode("utf-8-sig", "replace").strip()
    # Where nothing reaps orphans, as in many containers, a crashed node stays a zombie.
    if not re.fullmatch("[1-9][0-9]{0,8}", pid) or system.is_zombie(int(pid)):
        return False
    try:
        mismatch = check_process(int(pid), port or 0, alive_at=pid_file.stat().st_mtime)
    except FileNotFoundError:  # it has just stopped
        return False
    return mismatch is None or mismatch.holds_port or not mismatch.is_gone
