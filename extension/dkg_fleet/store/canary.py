"""One subject that the node is known to have held. If it is gone and no erase took it, memory has vanished."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..shared import disk
from ..shared.client import Asset, Node
from ..shared.errors import Fault
from ..shared.ownership import FORMAT_VERSION
from ..shared.paths import AccountPaths
from ..shared.text import as_text


def note(account: AccountPaths, node: Node, asset: Asset, subject: str) -> None:
    """The first one stays, so that what is stored after a loss does not hide it."""
    with suppress(OSError):  # as when the account's last agent has been removed
        if not _path(account, node).exists():
            stored = {"formatVersion": FORMAT_VERSION, "graph": asset.graph, "asset": asset.name, "subject": subject}
            disk.write_object(_path(account, node), stored)


def note_any(account: AccountPaths, node: Node, assets: Iterable[Asset]) -> None:
    for asset in assets:
        for row in node.select("SELECT ?s WHERE { ?s ?p ?o FILTER(isIRI(?s)) } LIMIT 1", *asset):
            note(account, node, asset, row["s"])
            return


def exists(account: AccountPaths, node: Node) -> bool:
    return _path(account, node).exists()


def dismiss(account: AccountPaths, node: Node) -> None:
    disk.remove(_path(account, node))


def loss(account: AccountPaths, node: Node) -> Fault | None:
    stored = disk.read_object(_path(account, node))
    graph, asset, subject = (as_text(stored.get(key)) for key in ("graph", "asset", "subject"))
    if not subject or node.select(f"SELECT ?p WHERE {{ <{subject}> ?p ?o }} LIMIT 1", graph, asset):
        return None
    return Fault(
        "The node no longer has memory that it held, as after a testnet reset, a deleted store or new keys.",
        f"Bring back an export with `{account.typed_command} import FILE`, "
        f"or accept the loss by deleting {_path(account, node)}.",
    )


def _path(account: AccountPaths, node: Node) -> Path:
    """One for each DKG home, under a name that holds when the account's home is moved."""
    dkg_home = str(node.access.dkg_home).removeprefix(str(account.home))
    return account.data / "witnesses" / f"{hashlib.sha256(dkg_home.encode()).hexdigest()[:16]}.json"
