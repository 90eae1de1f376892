"""The code that runs inside an agent. Each release has a folder of its own, so that one rename switches to it."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from .._edit.json_document import encode
from .._engine import file_steps
from .._engine.steps import Step
from .._engine.tree import Tree, fingerprint
from .._runtime.disk import FINDER_FILE
from . import load_failures

LAUNCHER = "run-python.sh"

Sources = Mapping[str, str]  # the text of each file, by its path within a folder of extension/
Payload = Mapping[str, Sources]  # by the name of that folder


@dataclass(frozen=True)
class Release:
    folder: Path
    files: dict[Path, bytes]
    loader: bytes  # names this release, and goes where the agent looks

    @classmethod
    def of(cls, releases: Path, sources: Sources, loader_name: str) -> Release:
        folder = releases / fingerprint(json.dumps(sources, sort_keys=True).encode())
        files = placed(sources, folder)
        if LAUNCHER in sources:
            files[folder / "python.path"] = os.fsencode(sys.executable) + b"\n"
        return cls(folder, files, files.pop(folder / loader_name).replace(b"__RELEASE__", folder.name.encode()))

    @property
    def digest(self) -> str:
        return self.folder.name

    def install(self, tree: Tree) -> Iterator[Step]:
        state_dir = self.folder.parents[1]
        steps = list(file_steps.ensure_files(tree, state_dir, self.files))
        # What failed to load were other files than those that are written now.
        notes = load_failures.noted_in(tree, self.folder) if steps else []
        return file_steps.merged(f"install release {self.digest}", [*map(file_steps.remove, notes), *steps])

    def clear_others(self, tree: Tree) -> Iterator[Step]:
        finder_file = self.folder.with_name(FINDER_FILE)
        return map(file_steps.remove, sorted(set(tree.children(self.folder.parent)) - {self.folder, finder_file}))


def placed(sources: Sources, folder: Path) -> dict[Path, bytes]:
    return {folder / name: encode(text) for name, text in sources.items()}


def packages(payload: Payload, *folders: str) -> Sources:
    """These Python packages side by side."""
    return {f"{Path(folder).name}/{name}": text for folder in folders for name, text in payload[folder].items()}
