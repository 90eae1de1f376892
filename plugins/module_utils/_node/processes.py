"""The processes of a node: a supervisor, and the worker that it starts again after each crash.

daemon.pid names only the worker, comes late in a boot and outlives a crash, so they are found by their command lines.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .._install.units.unit import REVISION_VARIABLE, run
from .._runtime import disk

_PROC = Path("/proc")
_LONGEST_COMMAND = 2048
# ps puts spaces between arguments, and paths may hold some too.
_COMMAND = re.compile(
    r"(?:/(?:(?! /).)*/)?node(?:js)?(?: -\S+)* (?P<script>/.*/(?:dkg|cli\.js)) "
    r"(?:(?P<worker>daemon-(?:foreground-)?worker)|daemon-supervisor|start(?: \S+)*? (?:-f|--foreground))(?= |$)"
)
_VARIABLE = re.compile(r" (\w+)=(.*?)(?= \w+=|$)")


class Process(NamedTuple):
    pid: int
    is_worker: bool
    is_of_service: bool


def processes_of(dkg_home: Path) -> list[Process]:
    """Supervisors first."""
    named = disk.read_text(dkg_home / "daemon.pid").strip()
    found = []
    for pid, command, variables in _from_proc() if (_PROC / "self").exists() else _from_ps():
        home = _home_in(variables)
        if home is None:
            is_ours = str(pid) == named
        else:
            is_dkg = "dkg" in command["script"] or command["script"].startswith(f"{home}/")
            is_ours = is_dkg and os.path.realpath(home) == os.path.realpath(dkg_home)
        if is_ours:
            found.append(Process(pid, bool(command["worker"]), REVISION_VARIABLE in variables))
    return sorted(found, key=lambda process: process.is_worker)


def _home_in(variables: Mapping[str, str]) -> str | None:
    """None if it cannot be told. A node from a source checkout takes ~/.dkg-dev without any variable saying so."""
    home = variables.get("DKG_HOME")
    if not home and (account := variables.get("HOME")) and not os.path.exists(f"{account}/.dkg-dev"):
        home = f"{account}/.dkg"
    return home if home and os.path.isabs(home) else None


def _from_proc() -> Iterator[tuple[int, re.Match[str], dict[str, str]]]:
    for folder in _PROC.glob("[0-9]*"):
        with suppress(OSError):  # it has just ended
            if folder.stat().st_uid == os.geteuid() and (command := _match(" ".join(_fields(folder / "cmdline")))):
                pairs = (field.partition("=") for field in _fields(folder / "environ"))
                yield int(folder.name), command, {name: value for name, _equals, value in pairs}


def _fields(path: Path) -> list[str]:
    return os.fsdecode(path.read_bytes()).rstrip("\0").split("\0")


def _from_ps() -> Iterator[tuple[int, re.Match[str], dict[str, str]]]:
    """The account's own processes, each followed by its environment."""
    listing = run(["ps", "xeww", "-o", "pid=", "-o", "command="], advice="It is needed to find the node.").stdout
    for pid, line in re.findall(r"^ *(\d+) (.*)", listing, re.MULTILINE):
        if command := _match(line):
            yield int(pid), command, dict(_VARIABLE.findall(line, command.end()))


def _match(command: str) -> re.Match[str] | None:
    return _COMMAND.match(command[:_LONGEST_COMMAND])
