"""The processes of a node: a supervisor, and the worker that it starts again after each crash.

daemon.pid names only the worker, comes late in a boot and outlives a crash, so they are found by their command lines.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from .._install.units.unit import REVISION_VARIABLE
from .._runtime import disk
from .._runtime.system.current import system

# ps puts spaces between arguments, and paths may hold some too.
_COMMAND = re.compile(
    r"(?:/(?:(?! /).)*/)?node(?:js)?(?: -\S+)* (?P<script>/.*/(?:dkg|cli\.js)) "
    r"(?:(?P<worker>daemon-(?:foreground-)?worker)|daemon-supervisor|start(?: \S+)*? (?:-f|--foreground))(?= |$)"
)
PASSPHRASE_VARIABLE = "DKG_WALLETS_PASSPHRASE"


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
