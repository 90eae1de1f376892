"""Where a folder lies."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def is_under(path: Path, roots: Iterable[Path]) -> bool:
    """By name, or by what the file system says, which on a Mac ignores case."""
    above = [path, *path.parents]
    return any(root in above or any(is_same(root, folder) for folder in above) for root in roots)


def working_directory() -> Path:
    with suppress(OSError):
        return Path.cwd()
    return Path(os.environ.get("PWD", os.sep))  # it has been deleted


def is_same(one: Path, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return os.path.samefile(one, other)
    return False
