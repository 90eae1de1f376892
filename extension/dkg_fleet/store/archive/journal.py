"""What an erase was asked for and what it must write back, on disk until it is finished.

Writing the saved quads again is harmless at any point. So there are no phases: a run that finds a journal writes them,
and then runs the erase again. The format is schemas/erase-journal.schema.json.
"""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...shared import disk
from ...shared.client import Asset
from ...shared.errors import DkgError
from ...shared.ownership import FORMAT_VERSION
from ...shared.text import Json
from ..erased import journals_folder
from . import writing
from .memories import Memory
from .scope import EraseScope
from .snapshot import Quad

_SCOPE_FILE = "wish.json"


class Journal:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        name = hashlib.sha256(memory.node.agent_address.encode()).hexdigest()[:16] if memory.has_node else "no-node"
        self._folder = journals_folder(memory.account) / name

    @property
    def exists(self) -> bool:
        return self._folder.is_dir()

    def scope(self) -> EraseScope | None:
        path = self._folder / _SCOPE_FILE
        return EraseScope(**self._read(path, *EraseScope._fields)) if path.exists() else None

    def begin(self, scope: EraseScope) -> None:
        disk.make_folder(self._folder.parent)
        disk.make_ignored_folder(self._folder)
        disk.write_object(self._folder / _SCOPE_FILE, {"formatVersion": FORMAT_VERSION, **scope._asdict()})

    def save(self, asset: Asset, groups: Iterable[Sequence[Quad]]) -> None:
        disk.make_ignored_folder(self._folder)  # an earlier release may have begun this erase
        for number, quads in enumerate(writing.in_batches(groups), len(self._saved())):
            stored = {"formatVersion": FORMAT_VERSION, "graph": asset.graph, "asset": asset.name, "quads": quads}
            disk.write(self._folder / f"kept-{number:06}.json", json.dumps(stored).encode())

    def write_back(self, assets: Iterable[Asset]) -> None:
        """Into these, and any other that something was saved of. The files go once the node has it all."""
        node, saved = self._memory.node, self._saved()
        opened, started = set(assets), time.time()
        for asset in opened:
            writing.reopen(node, asset)
        for path in saved:
            stored = self._read(path, "graph", "asset", "quads")
            if (asset := Asset(stored["graph"], stored["asset"])) not in opened:
                opened.add(asset)
                writing.reopen(node, asset)
            writing.write(node, asset, stored["quads"])
        if saved:
            writing.await_flush(node.access.dkg_home, started, time.time())
        self.drop_saved()

    def drop_saved(self) -> None:
        for path in reversed(self._saved()):
            disk.remove(path)

    def end(self) -> None:
        disk.remove(self._folder)
        disk.remove_if_empty(self._folder.parent)

    def _saved(self) -> list[Path]:
        return sorted(self._folder.glob("kept-*.json"))

    def _read(self, path: Path, *keys: str) -> Json:
        stored = disk.load_object(disk.read(path, 64 * disk.MIB)) or {}
        if stored.get("formatVersion") != FORMAT_VERSION or not stored.keys() >= set(keys):
            raise DkgError(f"{path} is damaged or from a newer release. Delete it to go on without what it holds.")
        return {key: stored[key] for key in keys}
