"""Our own files and folders: a picture of them that follows no link, and the steps to a wanted state."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .._shared import disk
from .engine import Diff, Step

BYTECODE_FOLDER = "__pycache__"
# Room for a state file that holds the snapshot of the largest list that we edit.
_LARGEST_FILE = 64 * disk.MIB


class Inode(NamedTuple):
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


class Tree(dict[Path, Inode]):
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
                entry = tree[path] = Inode(status.st_mode, path.read_bytes() if wanted else None)
            except (FileNotFoundError, NotADirectoryError):
                continue
            if entry.is_folder and path not in closed and path.name != BYTECODE_FOLDER:
                pending += (path / name for name in reversed(disk.names_in(path)))
        return tree

    def content(self, path: Path) -> bytes | None:
        return self[path].content if path in self else None

    def has_folder(self, path: Path) -> bool:
        return path in self and self[path].is_folder

    def children(self, folder: Path) -> list[Path]:
        name = str(folder)
        return [path for path in self if os.path.dirname(path) == name]


def merged(summary: str, steps: Iterable[Step], *, is_routine: bool = False) -> Iterator[Step]:
    """Many small steps as one, or as none if there is nothing to do."""
    actions = [action for step in steps for action in step.actions]
    if actions:
        yield Step(summary, actions, is_routine=is_routine)


def create_folder(path: Path) -> Step:
    return Step(f"create {path}", [partial(disk.make_folder, path)], is_routine=True)


def remove(path: Path) -> Step:
    return Step(f"remove {path}", [partial(disk.remove, path)])


def remove_empty_folder(path: Path) -> Step:
    return Step(f"remove the empty folder {path}", [partial(disk.remove_if_empty, path)])


def ensure_folder(tree: Tree, path: Path) -> Iterator[Step]:
    if tree.has_folder(path):
        yield from _ensure_private(tree, path)
        return
    if path in tree:
        yield remove(path)
    yield create_folder(path)


def ensure_file(tree: Tree, path: Path, content: bytes, diff: Diff | None = None) -> Iterator[Step]:
    if tree.content(path) == content:
        yield from _ensure_private(tree, path)
        return
    if tree.has_folder(path):
        yield remove(path)
    yield Step(f"write {path}", [partial(disk.write, path, content)], diff, is_routine=diff is None)


def ensure_json(tree: Tree, path: Path, value: Mapping[str, Any], diff: Diff | None = None) -> Iterator[Step]:
    """Like `ensure_file`, but a file that says the same in another layout is left as it is."""
    content = tree.content(path)
    if content is None or not same_json(disk.load_object(content), value):
        content = disk.dump_json(value)
    return ensure_file(tree, path, content, diff)


def ensure_files(tree: Tree, root: Path, files: Mapping[Path, bytes]) -> Iterator[Step]:
    """The files in the order given, after the folders between them and `root`."""
    for folder in folders_between(root, files):
        yield from ensure_folder(tree, folder)
    for path, content in files.items():
        yield from ensure_file(tree, path, content)


def folders_between(root: Path, files: Iterable[Path]) -> list[Path]:
    """Worked out on text, since `Path.parents` is slow."""
    below_root, folders = os.path.join(root, ""), set()
    for path in files:
        folder = os.path.dirname(path)
        while folder.startswith(below_root) and folder not in folders:
            folders.add(folder)
            folder = os.path.dirname(folder)
    return sorted(map(Path, folders))


def same_json(one: Any, other: Any) -> bool:
    """Stricter than ==, for which 0 is false."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _ensure_private(tree: Tree, path: Path) -> Iterator[Step]:
    found, wanted = tree[path].permissions, tree[path].private_permissions
    if found != wanted:
        yield Step(f"change the mode of {path} from {found:04o} to {wanted:04o}", [partial(os.chmod, path, wanted)])
