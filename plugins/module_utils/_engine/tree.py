"""A picture of a folder that we own, taken without following any link."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from .._runtime import disk

# Room for a state file that holds the snapshot of the largest list that we edit.
_LARGEST_FILE = 64 * disk.MIB


@dataclass(frozen=True)
class Entry:
    mode: int
    content: bytes | None = None  # None for all but the files that could be read

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def permissions(self) -> int:
        return self.mode & 0o777

    @property
    def private_permissions(self) -> int:
        return disk.PRIVATE_FOLDER if self.is_folder else disk.PRIVATE_FILE


class Tree(dict[Path, Entry]):
    @classmethod
    def scan(cls, root: Path, *, closed: Container[Path] = ()) -> Tree:
        """Everything from `root` down, parents first. Folders in `closed` are listed but not entered."""
        tree = cls()
        pending = [root]
        while pending:
            path = pending.pop()
            try:
                status = path.lstat()
                readable = os.access(path, os.R_OK)
                wanted = readable and stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_FILE
                entry = tree[path] = Entry(status.st_mode, path.read_bytes() if wanted else None)
            except (FileNotFoundError, NotADirectoryError):
                continue
            if entry.is_folder and path not in closed:
                pending += (path / name for name in reversed(disk.names_in(path)))
        return tree

    def content(self, path: Path) -> bytes | None:
        return self[path].content if path in self else None

    def has_folder(self, path: Path) -> bool:
        return path in self and self[path].is_folder

    def children(self, folder: Path) -> list[Path]:
        name = str(folder)
        return [path for path in self if os.path.dirname(path) == name]


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
