"""The folders that a command line has been to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..shell import Call, calls_in, may_lead_back


def folders_entered(line: str, start: str, home: Path) -> Iterator[str]:
    located = _located(line, start, home) if "cd" in line or "pushd" in line else ()
    return (_resolved(call.folder, base, home) for call, base in located if call.folder)


def folders_written_in(line: str, start: str, home: Path) -> Iterator[str]:
    located = _located(line, start, home) if any(map(line.__contains__, (">", "sed", "tee"))) else ()
    return (os.path.dirname(_resolved(file, base, home)) for call, base in located for file in call.written)


def _located(line: str, start: str, home: Path) -> Iterator[tuple[Call, str]]:
    """Each call with each folder that it may run in, the likeliest last."""
    folder, may_be_back = start, may_lead_back(line)
    for call in calls_in(line):
        yield from [(call, start)] if may_be_back and folder != start else []
        yield call, folder
        folder = _resolved(call.folder, folder, home)


def _resolved(path: str, base: str, home: Path) -> str:
    expanded = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _home: str(home), path)
    return os.path.normpath(os.path.join(base, re.sub(r"^\$(?:PWD|\{PWD\})(?=/|$)", ".", expanded)))
