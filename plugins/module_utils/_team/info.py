"""_team_info: all that the controller needs to know of a node to plan its teams. None of it is secret."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._setup.account import Account
from .._setup.release import Release
from .._setup.runtime import Runtime
from .._setup.teams import GraphView, TeamRecord, listed_graphs
from .._shared.client import Node, part_of
from .._shared.config import Config
from .._shared.connections import ConnectionFile
from .._shared.errors import DkgError, NodeUnavailableError
from .._shared.paths import AccountPaths
from .context_graph import node_in

_SECONDS = 20


def describe(
    account: Account, release: Release, dkg_home: Path, curated: Sequence[str], left: Sequence[str]
) -> dict[str, Any]:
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
            "authors": _authors(Runtime(account.home, release), node, left),
            "agents": _team_graphs_by_agent(account),
        }
    except NodeUnavailableError as error:
        return {"unavailable": str(error)}


def _authors(runtime: Runtime, node: Node, graphs: Sequence[str]) -> Any:
    arguments = {"node": node.access.as_json(), "seconds": _SECONDS, "graphs": graphs}
    return runtime.call("team_authors", arguments) if graphs else {}


def _team_graphs_by_agent(account: Account) -> dict[str, list[str]]:
    found = {}
    for connection in ConnectionFile.all_of(AccountPaths(account.home)):
        with suppress(DkgError):  # health tells of a damaged dkg.json
            found[connection.name] = Config.load(connection.config, connection.role, connection.state).team_graphs
    return found
