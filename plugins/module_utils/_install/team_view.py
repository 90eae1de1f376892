"""A team's graph as one node sees it. Each member has its own copy of the member list, and they can differ."""

from __future__ import annotations

from dataclasses import dataclass
from urllib.parse import quote

from .._runtime.node.client import Node, part_of
from .._runtime.text import Json, as_text

GRAPHS = "/api/context-graph"


def route_of(graph: str, action: str) -> str:
    return f"{GRAPHS}/{quote(graph, safe='')}/{action}"


def listed_graphs(node: Node) -> dict[str, Json]:
    return {row["id"]: row for row in part_of(node.call("GET", f"{GRAPHS}/list"), "contextGraphs")}


def linked_peers(node: Node) -> set[str]:
    return {link["peerId"] for link in part_of(node.call("GET", "/api/connections"), "connections")}


@dataclass(frozen=True)
class GraphView:
    """Addresses are in lower case."""

    exists: bool
    is_private: bool
    curator: str
    spellings: list[str]  # of the members' addresses, as the node has them

    @classmethod
    def observe(cls, node: Node, graph: str, listed: dict[str, Json] | None = None) -> GraphView:
        row = (listed_graphs(node) if listed is None else listed).get(graph, {})
        curator = as_text(row.get("curator")).rpartition(":")[2].lower()
        spellings = part_of(node.call("GET", route_of(graph, "participants")), "allowedAgents") if row else []
        # A node that has asked to join, or subscribed, lists the id before it knows anything of the graph.
        exists = bool(curator or row.get("accessPolicy") or row.get("isSystem"))
        return cls(exists, row.get("accessPolicy") == "private", curator, list(spellings))

    @property
    def members(self) -> set[str]:
        """The node lists the curator only once there is another member."""
        return {address.lower() for address in (*self.spellings, self.curator) if address}
