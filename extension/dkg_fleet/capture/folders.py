"""The folders that a command line has been to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..shell import calls_in, may_lead_back

_SIGNS = ("cd", "pushd", ">", "sed", "tee")  # without which a line need not be parsed


def folders_in(line: str, start: str, home: Path) -> Iterator[str]:
    """Each that it may have changed to, or written a file in."""
    folder = start
    for call in calls_in(line) if any(map(line.__contains__, _SIGNS)) else ():
        for base in (start, folder) if folder != start and may_lead_back(line) else (folder,):
            yield from (os.path.dirname(_resolved(file, base, home)) for file in call.written)
            yield from [_resolved(call.folder, base, home)] if call.folder else []
        folder = _resolved(call.folder, folder, home)


def folder_after(line: str, start: str, home: Path) -> str:
    for call in calls_in(line):
        start = _resolved(call.folder, start, home)
    return start


def _resolved(path: str, base: str, home: Path) -> str:
    expanded = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _home: str(home), path)
    return os.path.normpath(os.path.join(base, re.sub(r"^\$(?:PWD|\{PWD\})(?=/|$)", ".", expanded)))
