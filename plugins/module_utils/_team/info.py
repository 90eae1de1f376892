"""_team_info: all that the controller needs to know of a node to plan its teams. None of it is secret."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._engine.account import Account
from .._install.team_record import TeamRecord
from .._install.team_view import GraphView, listed_graphs
from .._runtime.account_paths import AccountPaths
from .._runtime.connections import connections_of
from .._runtime.errors import DkgError, NodeUnavailableError
from .._runtime.node.client import Node, part_of
from .context_graph import node_in

_SECONDS = 20


def describe(account: Account, dkg_home: Path, curated: Sequence[str], left: Sequence[str]) -> dict[str, Any]:
    """`curated` are the graphs that this node is to curate, and `left` those that they are moved from."""
    node, record = node_in(account, dkg_home, _SECONDS), TeamRecord.observe(dkg_home)
    try:
        status, listed = node.call("GET", "/api/status"), listed_graphs(node) if curated else {}
        return {
            "address": node.agent_address.lower(),
            "peer_id": part_of(status, "peerId"),
            "multiaddrs": status.get("multiaddrs", []),
            "listed": {graph: sorted(GraphView.observe(node, graph, listed).members) for graph in curated},
            "recorded": {
                graph: [member.as_json() for member in record.members.get(graph, ())] for graph in (*curated, *left)
            },
            "authors": {graph: _authors(node, graph) for graph in left},
            "agents": _team_graphs_by_agent(account),
        }
    except NodeUnavailableError as error:
        return {"unavailable": str(error)}


def _authors(node: Node, graph: str) -> list[str]:
    from .._runtime.memory.team.moving import authors_in  # each import adds to the time of every run

    return sorted(authors_in(node, graph))


def _team_graphs_by_agent(account: Account) -> dict[str, list[str]]:
    found = {}
    for connection in connections_of(AccountPaths(account.home)):
        with suppress(DkgError):  # health tells of a damaged dkg.json
            found[connection.name] = connection.settings().team_graphs
    return found
