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
from .layout import AgentLayout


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
    def newest(cls, layout: AgentLayout) -> Backup:
        """With the state lost, the best that there is."""
        paths = filter(None, (recorded_path(layout, name) for name in disk.names_in(layout.agent_dir)))
        return cls.at(max(paths, key=lambda path: int(path.suffix[1:]), default=None))


def recorded_path(layout: AgentLayout, recorded: object) -> Path | None:
    """Only the name is taken from a record: the home may have moved since."""
    name = Path(str(recorded)).name
    return layout.agent_dir / name if re.fullmatch(rf"{re.escape(layout.settings.name)}\.bak\.\d+", name) else None


def new_path(layout: AgentLayout, now: datetime) -> Path:
    return layout.stamped_copy("bak", unix_ms(now))


def back_up(layout: AgentLayout, path: Path, content: bytes) -> Step:
    return Step(f"back up {layout.settings}", [partial(disk.write, path, content)])


def keep_rejected(layout: AgentLayout, content: bytes, now: datetime) -> Step:
    """Before the backup takes the place of a file that no longer parses."""
    keep = partial(disk.write, layout.stamped_copy("rejected", unix_ms(now)), content)
    return Step(f"keep the broken {layout.settings} as {layout.settings.name}.rejected.*", [keep])


def repository_notes(layout: AgentLayout) -> Iterator[str]:
    folder = layout.agent_dir.resolve()
    if folder != layout.agent_dir and any(os.path.exists(path / ".git") for path in (folder, *folder.parents)):
        yield (
            f"{layout.agent_dir} leads into a git repository, and the backup goes there. "
            f"Add {layout.settings.name}.bak.* to its .gitignore."
        )
