"""The writes that an agent has queued for a node that was down."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from .._runtime.errors import Fault
from .._runtime.memory import queue_files
from .checks import Check


def count(folder: Path) -> int:
    return len(queue_files.waiting(folder))


def removal_notes(folder: Path) -> Iterator[str]:
    if waiting := count(folder):
        yield (
            f"{waiting} unsent turn(s) are kept in {folder}. "
            "They reach the node once the adapter is back; delete that folder to discard them."
        )


def check(folder: Path, fix: str) -> Check:
    waiting = count(folder)
    faults = [Fault(f"{waiting} turn(s) wait in {folder}.", fix)] if waiting else []
    return Check.of("queue", faults, "No turn waits for the node.", means=None)
