"""_team_info: all that the controller needs to know of a node to plan its teams. None of it is secret."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._setup.account import Account
from .._setup.teams import TeamRecord
from .._shared.client import part_of
from .._shared.config import Config
from .._shared.connections import ConnectionFile
from .._shared.errors import DkgError, NodeUnavailableError
from .._shared.paths import AccountPaths
from .._shared.team_graphs import graphs_of
from .context_graph import node_in

_SECONDS = 20


def describe(account: Account, dkg_home: Path, curated: Sequence[str], left: Sequence[str]) -> dict[str, Any]:
    """`curated` are the teams that this node is to curate, and `left` those that they are moved from."""
    node, record = node_in(account, dkg_home, _SECONDS), TeamRecord.observe(dkg_home)
    try:
        status = node.call("GET", "/api/status")
        return {
            "address": node.agent_address.lower(),
            "peer_id": part_of(status, "peerId"),
            "multiaddrs": status.get("multiaddrs", []),
            "recorded": {team: _members_of(team, record) for team in (*curated, *left)},
            "agents": _team_graphs_by_agent(account),
        }
    except NodeUnavailableError as error:
        return {"unavailable": str(error)}


def _members_of(team: str, record: TeamRecord) -> list[dict[str, str]]:
    members = {one.address: one for graph in graphs_of(team, record.members) for one in record.members[graph]}
    return [one.as_json() for one in members.values()]


def _team_graphs_by_agent(account: Account) -> dict[str, list[str]]:
    found = {}
    for connection in ConnectionFile.all_of(AccountPaths(account.home)):
        with suppress(DkgError):  # health tells of a damaged dkg.json
            found[connection.name] = Config.load(connection.config, connection.role, connection.state).team_graphs
    return found
