"""A team's graphs. The first has the team's name, and each removal of a member leads to a fresh one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from .client import Node, part_of
from .text import Json, as_object, as_text

EVERYBODY = "*"  # among the authors whose facts a move carries
GRAPHS = "/api/context-graph"
RECORD_NAME = "dkg-fleet-teams.json"
"""In the DKG home: schemas/node-teams.schema.json."""


def listed_graphs(node: Node) -> dict[str, Json]:
    rows = map(as_object, part_of(node.call("GET", f"{GRAPHS}/list"), "contextGraphs"))
    return {as_text(row.get("id")): row for row in rows}


def generation_of(graph: str, team: str) -> int:
    """From 1, or 0 for a graph that is not the team's."""
    found = re.fullmatch(rf"{re.escape(team)}(?:\.(\d{{1,6}})-[0-9a-f]{{8}})?", graph)
    return int(found[1] or 1) if found else 0


def graphs_of(team: str, graphs: Iterable[str]) -> list[str]:
    """The oldest first."""
    return sorted((one for one in graphs if generation_of(one, team)), key=lambda one: generation_of(one, team))


def current_graph(team: str, listed: dict[str, Json]) -> str:
    """A node lists a private graph only if it has made or joined that, so no stranger can lead it to one."""
    private = (graph for graph, row in listed.items() if row.get("accessPolicy") == "private")
    return [team, *graphs_of(team, private)][-1]


def graph_after(graph: str, team: str) -> str:
    """Nobody can foresee it, and so take it first."""
    return f"{team}.{generation_of(graph, team) + 1}-{os.urandom(4).hex()}"


def curator_of(row: Json) -> str:
    """Its address, in lower case."""
    return as_text(row.get("curator")).rpartition(":")[2].lower()
