"""Our records in a home that was renamed or copied. They are read as if they had been written there."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from .._engine import redaction
from .._engine.steps import Step
from .._engine.tree import Tree
from .._runtime import disk
from .._runtime.errors import DkgError
from .._runtime.moves import Move
from .._runtime.node.address import NodeAccess, read_announced_url
from .._runtime.system.current import system
from .._runtime.text import as_object
from .layout import AgentLayout


def translated(tree: Tree, layout: AgentLayout, move: Move | None) -> Tree:
    """With dkg.json and the receipt as `settle_in` will write them."""
    if move is None:
        return tree
    moved = Tree(tree)
    if config := disk.load_object(tree.content(layout.config)):
        redaction.remember(str(config.get("bridge_token") or ""))
        moved[layout.config] = replace(tree[layout.config], content=disk.dump_json(move.config(config)))
    if receipt := disk.load_object(tree.content(layout.receipt)):
        receipt["config"] = move.config(as_object(receipt.get("config")))
        moved[layout.receipt] = replace(tree[layout.receipt], content=disk.dump_json(receipt))
    return moved


def settle_in(tree: Tree, layout: AgentLayout, move: Move | None) -> Iterator[Step]:
    """Comes before the state is written, since only the old state shows that there was a move."""
    if move:
        contents = {path: tree.content(path) for path in (layout.receipt, layout.config)}
        actions = [partial(disk.write, path, content) for path, content in contents.items() if content]
        yield Step(f"let go of the former home {move.old_home}", actions)


def refuse_links_back(move: Move | None, *edited: Path) -> None:
    """A copy keeps an absolute link as it is, and an edit would follow it."""
    if move is None:
        return
    resolved = move._replace(old_home=Path(os.path.realpath(move.old_home)), home=Path(os.path.realpath(move.home)))
    for path in edited if resolved.old_home != resolved.home else ():
        if resolved.is_left_behind(target := Path(os.path.realpath(path))):
            raise DkgError(
                f"{path} leads to {target}, in the home that this one was moved or copied from. Nothing was changed. "
                "Point the link into this home and run again."
            )


def announces_old_node(node: NodeAccess, move: Move | None) -> bool:
    """A copy of the DKG home names the port of the old home's node, until its own is started."""
    if not (move and move.has_own_node and node.url == read_announced_url(node.dkg_home)):
        return False
    return system.is_our_port("127.0.0.1", urlsplit(node.url).port or 0) is False
