"""Appending to a draft in the node's working memory."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import quote

from ..errors import DkgError
from .client import Node

TURNS_GRAPH = "agent-context"
"""The node keeps turns here, whatever the configured graph, and creates it if nobody has."""


class Asset(NamedTuple):
    graph: str
    name: str


def write_route(asset: Asset) -> str:
    return f"/api/knowledge-assets/{quote(asset.name, safe='')}/wm/write"


def append(node: Node, asset: Asset, quads: list[dict[str, str]]) -> None:
    """A missing graph is created, private. The same quad twice is stored once."""
    if not quads:
        return
    path = write_route(asset)
    body = {"contextGraphId": asset.graph, "quads": quads}
    try:
        node.call("POST", path, body)
    except DkgError as error:
        if error.answer.get("code") != "CONTEXT_GRAPH_NOT_FOUND":
            raise
        node.ensure_private_graph(asset.graph)
        node.call("POST", path, body)
