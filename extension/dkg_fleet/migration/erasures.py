"""What an erase of release 1.1.0 left: schemas/erased.schema.json, and schemas/erase-journal.schema.json."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

from ..memory import Memory
from ..shared import disk
from ..shared.client import Node
from ..shared.earlier_files import ERASED, JOURNALS, WISH
from ..shared.node_names import Asset
from ..shared.ownership import FORMAT_VERSION
from ..shared.paths import AccountPaths
from ..shared.text import Json
from ..store.entries import short_id
from ..store.replication import NodeState
from ..store.scope import EraseScope
from ..store.tables import Tables
from ..store.tombstones import Tombstones
from ..sync import writing
from .files import Files


def take_in(memory: Memory, files: Files) -> None:
    config = memory.account.config
    for path, read in (
        (config / ERASED, _take_erased),
        *((one, _take_wish) for one in config.glob(f"{JOURNALS}/*/{WISH}")),
    ):
        if os.path.lexists(path):
            try:
                memory.store.write(partial(read, memory, _read(path)))
            except (KeyError, TypeError, ValueError, AttributeError):
                files.set_aside(path)
            files.remove(path)
    for folder in (*config.glob(f"{JOURNALS}/*"), config / JOURNALS):
        files.remove_if_empty(folder)


def kept_by_an_earlier_erase(account: AccountPaths) -> list[Path]:
    """It was cut short between discarding an asset and writing these back."""
    return sorted(account.config.glob(f"{JOURNALS}/*/kept-*.json"))


def put_back_earlier_journal(memory: Memory, node: Node) -> None:
    """They reach the store by way of the node, as the quads of one turn may be in several files."""
    paths, files = kept_by_an_earlier_erase(memory.account), Files(memory)
    for path in paths:
        # The folder is named after the node's address, which new keys change.
        if len(memory.nodes) == 1 or path.parent.name == short_id(node.agent_address):
            try:
                stored = _read(path)
                writing.write_all(node, Asset(stored["graph"], stored["asset"]), stored["quads"])
            except (KeyError, TypeError, ValueError):
                files.set_aside(path)
            files.remove(path)
            files.remove_if_empty(path.parent)
            files.remove_if_empty(path.parent.parent)


def _take_erased(_memory: Memory, stored: Json, tables: Tables) -> None:
    tombstones = Tombstones(tables)
    tombstones.add_cutoffs(_cutoffs(stored["before"]))
    for digest in stored["digests"]:
        tombstones.add_id(digest)
    for moment in map(float, stored["moments"]):
        tombstones.add_id(short_id(str(moment)), moment=moment)


def _take_wish(memory: Memory, stored: Json, tables: Tables) -> None:
    """What was forgotten is marked so on the node, and goes in any case."""
    if cutoffs := _cutoffs(stored["cutoffs"]):
        Tombstones(tables).add_cutoffs(cutoffs)
        for node in memory.nodes:
            NodeState(tables, node).add_erase(EraseScope(stored["what"], cutoffs))


def _cutoffs(stored: Json) -> dict[str, float]:
    return {agent: float(moment) for agent, moment in stored.items()}


def _read(path: Path) -> Json:
    stored = disk.read_object(path)
    if stored.get("formatVersion") != FORMAT_VERSION:
        raise ValueError(path)
    return stored
