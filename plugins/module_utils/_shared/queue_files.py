"""The folder dkg-unsent/ of an agent: one file for each write that waits, or that was rejected."""

from __future__ import annotations

from pathlib import Path

from .disk import names_in

FOLDER_NAME = "dkg-unsent"
REJECTED = ".rejected"
# No write: an unfinished erase of release 1.1.0 left a file and a folder whose names start so.
ERASE_MARKER = "0-0-erasing.json"


def waiting(folder: Path) -> list[Path]:
    """Oldest first, as a name starts with its time."""
    return _ending_in(folder, ".json")


def rejected(folder: Path) -> list[Path]:
    return _ending_in(folder, f".json{REJECTED}")


def _ending_in(folder: Path, ending: str) -> list[Path]:
    names = (name for name in names_in(folder) if not name.startswith(ERASE_MARKER))
    return [folder / name for name in names if name.endswith(ending) and not name.startswith(".")]
