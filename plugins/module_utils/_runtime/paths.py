"""Where a folder lies: under which roots, and in which project."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def is_under(path: Path, roots: Iterable[Path]) -> bool:
    """By name, or by what the file system says, which on a Mac ignores case."""
    above = [path, *path.parents]
    return any(root in above or any(is_same(root, folder) for folder in above) for root in roots)


def project_of(folder: Path, home: Path) -> Path:
    """The root of its repository, else the folder itself. A home that is a dotfiles repository does not count."""
    folder, home = Path(os.path.realpath(folder)), Path(os.path.realpath(home))
    return next((one for one in (folder, *folder.parents) if one != home and os.path.exists(one / ".git")), folder)


def working_directory() -> Path:
    with suppress(OSError):
        return Path.cwd()
    return Path(os.environ.get("PWD", os.sep))  # it has been deleted


def is_same(one: Path, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return os.path.samefile(one, other)
    return False
