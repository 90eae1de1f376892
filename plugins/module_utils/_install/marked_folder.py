"""A folder of ours in a place where the developer keeps things too. A marker in it lists the files that are ours."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from .._engine import file_steps
from .._engine.steps import Step
from .._engine.tree import Tree
from .._runtime import disk
from .._runtime.ownership import MANAGED_BY, MARK


@dataclass(frozen=True)
class MarkedFolder:
    root: Path
    tree: Tree
    marker_name: str = ".dkg-fleet.json"
    adopted: list[Path] | None = None  # the files that are known to be ours even without the marker

    @classmethod
    def observe(cls, root: Path) -> MarkedFolder:
        return cls(root, Tree.scan(root))

    @property
    def marker(self) -> Path:
        return self.root / self.marker_name

    @property
    def listed(self) -> list[Path] | None:
        """Our files that are there; None if the folder is not marked as ours."""
        marker = disk.load_object(self.tree.content(self.marker)) or {}
        if marker.get("managedBy") != MANAGED_BY or not isinstance(marker.get("files"), list):
            return self.adopted
        paths = (self.root / str(name) for name in marker["files"])
        return [path for path in paths if path in self.tree and not self.tree.has_folder(path)]

    def is_in_the_way_of(self, files: Iterable[Path]) -> bool:
        """Whether writing these files would replace something that is not ours."""
        ours, files = set(self.listed or ()), list(files)
        folders = [self.root, *file_steps.folders_between(self.root, files)]
        return any(path in self.tree and path not in ours for path in files) or any(
            path in self.tree and not self.tree.has_folder(path) for path in folders
        )

    def install(self, files: Mapping[Path, bytes], details: Mapping[str, Any]) -> Iterator[Step]:
        """In this order, the marker lists every file of ours at every moment."""
        yield from file_steps.ensure_folder(self.tree, self.root)
        yield from (file_steps.remove(path) for path in self.listed or () if path not in files)
        names = sorted(str(path).removeprefix(f"{self.root}/") for path in files)
        yield from file_steps.ensure_json(self.tree, self.marker, {**MARK, **details, "files": names})
        yield from file_steps.ensure_files(self.tree, self.root, files)

    def uninstall(self) -> Iterator[Step]:
        """Whatever the developer added stays, and with it the folders that hold it."""
        if self.listed is None:
            if self.tree.has_folder(self.root) and all(
                disk.is_temporary(path.name) or path.name == disk.FINDER_FILE for path in self.tree.children(self.root)
            ):
                yield file_steps.remove_empty_folder(self.root)  # all that a killed run had made, or had left
            return
        caches = [path for path in self.tree if path.name == "__pycache__"]
        inner = [path for path in reversed(self.tree) if self.tree.has_folder(path) and path != self.root]
        actions = [partial(disk.remove, path) for path in (*self.listed, *caches)]
        actions += [partial(disk.remove_if_empty, path) for path in inner]
        actions += [partial(disk.remove, self.marker), partial(disk.remove_if_empty, self.root)]
        yield Step(f"remove our files from {self.root}", actions)
