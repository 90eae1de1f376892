"""A look at one place in a transcript, where there is no time to read it all."""

from __future__ import annotations

import mmap
from contextlib import suppress
from pathlib import Path

from ..shared import disk
from ..shared.clock import unix_seconds
from ..shared.text import Json, as_text


def mapped(transcript: str | Path) -> mmap.mmap | bytes:
    """Empty if there is none."""
    with suppress(OSError, ValueError), open(transcript, "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return b""


def row_around(place: int, rows: mmap.mmap | bytes) -> Json:
    """Empty for the -1 of a search that has found nothing."""
    line = rows[rows.rfind(b"\n", 0, place) + 1 : rows.find(b"\n", place)] if place >= 0 else b""
    return disk.load_object(line) or {}


def moment_of(row: Json) -> float:
    return unix_seconds(as_text(row.get("timestamp"))) or 0
