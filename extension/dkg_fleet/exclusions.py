"""The folders and repositories that nothing is stored from."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from .projects import Worktree, is_folder, worktrees_around
from .shared.paths import is_under


class Exclusions:
    def __init__(self, named: Iterable[str | Path], home: Path) -> None:
        """Each is absolute, or relative to the home."""
        self._home = home
        paths = [home / f"{name}/".removeprefix("~/") for name in named]
        self._patterns = [pattern for path in paths if (pattern := _pattern_in(path, home))]
        # Expanded too, since a match may be a link, or a repository that has clones elsewhere.
        self._folders = [*paths, *(Path(one) for pattern in self._patterns for one in glob.iglob(str(pattern)))]

    def cover(self, folder: Path) -> bool:
        if not self._folders:
            return False
        real = Path(os.path.realpath(folder))
        worktrees = list(worktrees_around(real, self._home))
        places = {folder, real, *(one.main / real.relative_to(one.root) for one in worktrees)}
        return (
            any(is_under(place, self._folders) for place in places)
            or any(_starts_with(place.parts, pattern.parts) for place in places for pattern in self._patterns)
            or any(self._name_repository(worktree.project) for worktree in worktrees)
        )

    def cover_project(self, project: str) -> bool:
        return self.cover(Path(project)) if is_folder(project) else self._name_repository(project)

    def _name_repository(self, project: str) -> bool:
        roots = (folder for folder in self._folders if folder != self._home and os.path.exists(folder / ".git"))
        return any(Worktree.at(Path(os.path.realpath(root))).project == project for root in roots)


def is_pattern(path: Path) -> bool:
    return glob.escape(str(path)) != str(path)


def _pattern_in(path: Path, home: Path) -> Path | None:
    """The home's own name is never a pattern. The fixed start is resolved, as a session's folder is."""
    below = {one: one.relative_to(home) if one.is_relative_to(home) else one for one in (path, *path.parents)}
    fixed = next(one for one, name in below.items() if not is_pattern(name))
    return None if fixed == path else Path(glob.escape(os.path.realpath(fixed))) / path.relative_to(fixed)


def _starts_with(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_starts_with(parts[skipped:], pattern[1:]) for skipped in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _starts_with(parts[1:], pattern[1:])
