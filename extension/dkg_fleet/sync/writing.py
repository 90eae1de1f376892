"""Writing many quads to the node, and opening and discarding its drafts."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from ..shared import rdf
from ..shared.client import Node, append
from ..shared.disk import MIB
from ..shared.errors import DkgError
from ..shared.node_names import Asset
from ..shared.rdf import Quad
from ..shared.text import as_text

CLOSED_STATES = ("finalized", "promoted", "published")

_BASE = "/api/knowledge-assets"
_BATCH_BYTES = 3 * MIB  # JSON may triple it, and the node takes 10
_FLUSH_SECONDS = 60

Item = TypeVar("Item")


def size_of(quads: Iterable[Quad]) -> int:
    return sum(len(subject) + len(predicate) + len(value.encode()) + 50 for subject, predicate, value in quads)


def in_batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Each for one write. The node rewrites its whole store file after each, so they are as large as it takes."""
    batch, total = list[Item](), 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= _BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def write_all(node: Node, asset: Asset, quads: Iterable[Quad]) -> None:
    """It returns once they would outlast a crash, as far as that can be told."""
    started = time.time()
    reopen(node, asset)
    for batch in in_batches(quads, lambda quad: size_of([quad])):
        write(node, asset, batch)
    _await_flush(node.access.dkg_home, started, time.time())


def write(node: Node, asset: Asset, quads: Iterable[Sequence[str]]) -> None:
    append(node, asset, [dict(zip(rdf.PARTS, (*quad[:2], rdf.escaped(quad[2])))) for quad in quads])


def state_of(node: Node, asset: Asset) -> str:
    """Empty for one that was never created."""
    try:
        return as_text(node.call("GET", _path(asset), {"contextGraphId": asset.graph}).get("state"))
    except DkgError as error:
        if error.status != 404 and error.answer.get("code") != "CONTEXT_GRAPH_NOT_FOUND":
            raise
        return ""


def reopen(node: Node, asset: Asset) -> None:
    """Later nodes store no turn while its draft is discarded, and open one only when they start."""
    if state_of(node, asset) == "discarded":
        node.call("POST", _BASE, {"contextGraphId": asset.graph, "name": asset.name})


def discard(node: Node, asset: Asset) -> None:
    node.call("POST", f"{_path(asset)}/wm/discard", {"contextGraphId": asset.graph}, slow=True)


def _await_flush(dkg_home: Path, first_change: float, last_change: float) -> None:
    """The embedded store rewrites its file a moment after it answers. Until then, a crash loses the write."""
    deadline = time.monotonic() + _FLUSH_SECONDS
    with suppress(FileNotFoundError):
        # A file that was last written long ago is left over from another kind of store.
        is_in_use = (dkg_home / "store.nq").stat().st_mtime >= first_change - _FLUSH_SECONDS
        while is_in_use and (dkg_home / "store.nq").stat().st_mtime < last_change and time.monotonic() < deadline:
            time.sleep(0.05)


def _path(asset: Asset) -> str:
    return f"{_BASE}/{quote(asset.name, safe='')}"
