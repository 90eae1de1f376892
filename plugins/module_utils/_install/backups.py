"""The verbatim copy of the developer's file, made before our first edit and kept after removal."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .._edit.user_file import SIZE_LIMIT
from .._engine.steps import Step
from .._runtime import disk
from .._runtime.clock import unix_ms
from .._runtime.errors import DkgError


class Backup(NamedTuple):
    path: Path | None = None  # None if there is no such file
    content: bytes | None = None

    @classmethod
    def at(cls, path: Path | None) -> Backup:
        if path is None or not os.path.lexists(path):
            return cls()
        with suppress(DkgError):
            return cls(path, disk.read(path, SIZE_LIMIT))
        return cls(path)

    @classmethod
    def newest(cls, original: Path) -> Backup:
        """With the state lost, the best that there is."""
        paths = filter(None, (recorded_path(original, name) for name in disk.names_in(original.parent)))
        return cls.at(max(paths, key=lambda path: int(path.suffix[1:]), default=None))


def recorded_path(original: Path, recorded: object) -> Path | None:
    """Only the name is taken from a record: the home may have moved since."""
    name = Path(str(recorded)).name
    return original.parent / name if re.fullmatch(rf"{re.escape(original.name)}\.bak\.\d+", name) else None


def new_path(original: Path, now: datetime) -> Path:
    return _stamped(original, "bak", now)


def back_up(original: Path, path: Path, content: bytes) -> Step:
    return Step(f"back up {original}", [partial(disk.write, path, content)])


def keep_rejected(original: Path, content: bytes, now: datetime) -> Step:
    """Before the backup takes the place of a file that no longer parses."""
    keep = partial(disk.write, _stamped(original, "rejected", now), content)
    return Step(f"keep the broken {original} as {original.name}.rejected.*", [keep])


def repository_notes(original: Path) -> Iterator[str]:
    folder = original.parent.resolve()
    if folder != original.parent and any(os.path.exists(path / ".git") for path in (folder, *folder.parents)):
        yield (
            f"{original.parent} leads into a git repository, and the backup goes there. "
            f"Add {original.name}.bak.* to its .gitignore."
        )


def _stamped(original: Path, kind: str, now: datetime) -> Path:
    return original.with_name(f"{original.name}.{kind}.{unix_ms(now)}")
