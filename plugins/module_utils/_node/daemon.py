"""The processes of a node: a supervisor, and the worker that it starts again after each crash.

daemon.pid names only the worker, comes late in a boot and outlives a crash, so they are found by their command lines.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from .._setup.units import REVISION_VARIABLE
from .._shared import disk, http
from .._shared.address import NodeAccess, read_announced_url, read_tokens
from .._shared.system import system
from . import wallets
from .config import NodeConfig

# ps puts spaces between arguments, and paths may hold some too.
_COMMAND = re.compile(
    r"(?:/(?:(?! /).)*/)?node(?:js)?(?: -\S+)* (?P<script>/.*/(?:dkg|cli\.js)) "
    r"(?:(?P<worker>daemon-(?:foreground-)?worker)|daemon-supervisor|start(?: \S+)*? (?:-f|--foreground))(?= |$)"
)
PASSPHRASE_VARIABLE = "DKG_WALLETS_PASSPHRASE"


_PROBE_SECONDS = 2
_POLL_SECONDS = 0.2


class Process(NamedTuple):
    pid: int
    is_worker: bool
    is_of_service: bool
    is_in_foreground: bool
    has_passphrase: bool


def processes_of(dkg_home: Path) -> list[Process]:
    """Supervisors first."""
    named = disk.read_text(dkg_home / "daemon.pid").strip()
    found = []
    for pid, command, variables in system.own_processes(_COMMAND):
        home = _home_in(variables)
        if home is None:
            is_ours = str(pid) == named
        else:
            is_dkg = "dkg" in command["script"] or command["script"].startswith(f"{home}/")
            is_ours = is_dkg and os.path.realpath(home) == os.path.realpath(dkg_home)
        if is_ours:
            process = Process(
                pid,
                is_worker=bool(command["worker"]),
                is_of_service=REVISION_VARIABLE in variables,
                is_in_foreground=command["worker"] == "daemon-foreground-worker",
                has_passphrase=bool(variables.get(PASSPHRASE_VARIABLE)),
            )
            found.append(process)
    return sorted(found, key=lambda process: process.is_worker)


def _home_in(variables: Mapping[str, str]) -> str | None:
    """None if it cannot be told. A node from a source checkout takes ~/.dkg-dev without any variable saying so."""
    home = variables.get("DKG_HOME")
    if not home and (account := variables.get("HOME")) and not os.path.exists(f"{account}/.dkg-dev"):
        home = f"{account}/.dkg"
    return home if home and os.path.isabs(home) else None


@dataclass(frozen=True)
class Daemon:
    config: NodeConfig
    processes: list[Process]  # none for a node in a container
    port: int
    status: dict[str, Any]  # empty unless this node answers

    @classmethod
    def observe(cls, config: NodeConfig) -> Daemon:
        dkg_home = config.path.parent
        processes = processes_of(dkg_home)
        announced = urlsplit(read_announced_url(dkg_home) or "").port
        may_run = config.exists and (processes or (dkg_home / wallets.FILE_NAME).exists())  # made at the first start
        for port in dict.fromkeys(filter(None, [announced, config.port if may_run else None])):
            status = _status(config.url(port))
            # A crash leaves api.port, and another account's node may have that port by now.
            has_our_name = config.name is not None and status.get("name") == config.name
            is_our_worker = port == announced and any(process.is_worker for process in processes)
            if status.get("peerId") and (has_our_name or is_our_worker):
                return cls(config, processes, port, status)
        return cls(config, processes, announced if processes and announced else config.port, {})

    @property
    def dkg_home(self) -> Path:
        return self.config.path.parent

    @property
    def url(self) -> str:
        return self.config.url(self.port)

    @property
    def access(self) -> NodeAccess:
        """Until it answers as this node, the port may be another account's, and gets no token."""
        return NodeAccess(self.dkg_home, self.url, not self.answers, None, read_tokens(self.dkg_home))

    @property
    def answers(self) -> bool:
        return bool(self.status)

    @property
    def is_running(self) -> bool:
        """Also while it boots, and between a crash and the supervisor's next try."""
        return self.answers or bool(self.processes)

    @property
    def version(self) -> str | None:
        version = self.status.get("version")
        return version if isinstance(version, str) else None

    def wait_until(self, condition: Callable[[Daemon], bool], seconds: float) -> Daemon:
        """The daemon as it is when the condition holds, or when the time is up."""
        deadline = time.monotonic() + seconds
        while not condition(daemon := Daemon.observe(self.config)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return daemon

    def clear_stale_files(self) -> None:
        """`dkg start` takes a recycled pid for a running node, and an old api.port would pass for the new one."""
        for name in ("api.port", "daemon.pid"):
            disk.remove(self.dkg_home / name)


def _status(url: str) -> dict[str, Any]:
    with suppress(http.NoAnswerError, ValueError):  # the latter for an apiHost that is no host
        reply = http.call("GET", f"{url}/api/status", headers={}, timeout=_PROBE_SECONDS)
        if reply.status == 200:
            return reply.body
    return {}
