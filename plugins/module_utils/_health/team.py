"""The health check `team`: is the node a member of each of team_graphs, in touch with a peer, and up to date?"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from .._engine.parallel import Deadline, Probe
from .._install.adapter_files import AdapterFiles
from .._install.team_record import TeamRecord
from .._install.team_view import GraphView, linked_peers, listed_graphs
from .._runtime.errors import DkgError, Fault, NodeUnavailableError
from .._runtime.node.client import Node
from .checks import Check, Skipped
from .flags import Install

NAME = "team"
RUN_TEAM = "Run the dkg.fleet.team playbook while the curator is online."

_NOT_ASKED = Skipped(NAME, "the node cannot be asked")


def not_a_member(graph: str) -> Fault:
    return Fault(f'This node is not a member of "{graph}", so it misses what the team shares.', RUN_TEAM)


def stale_list(graph: str) -> Fault:
    return Fault(f'The member list of "{graph}" is not the curator\'s, so shares go astray or fail.', RUN_TEAM)


def team_checks(installed: AdapterFiles, deadline: Deadline) -> list[Check | Skipped]:
    """None for an agent that has no team."""
    graphs = Install(installed).policy.get("team_graphs")
    if not graphs:
        return []
    node = Node(installed.node(), deadline.left, deadline.at)
    probe: Probe[Check | Skipped] = Probe(deadline, partial(_check, node, graphs), if_late=_NOT_ASKED)
    result = probe.result()
    return [replace(result, holds_gate=False) if isinstance(result, Check) else result]


def _check(node: Node, graphs: list[str]) -> Check | Skipped:
    try:
        record, address, listed = TeamRecord.observe(node.access.dkg_home), node.agent_address, listed_graphs(node)
        views, linked = {graph: GraphView.observe(node, graph, listed) for graph in graphs}, linked_peers(node)
    except DkgError as error:
        if isinstance(error, NodeUnavailableError) or error.status == 401:  # another check says so
            return _NOT_ASKED
        return Check.of(NAME, [Fault(f"The teams cannot be read. {error}", RUN_TEAM)], "")
    address, faults, lonely = address.lower(), [], []
    teams: dict[str, Any] = {}
    for graph, view in views.items():
        known = record.members.get(graph, [])
        if not (view.is_private and address in view.members):
            faults.append(not_a_member(graph))
            continue
        teams[graph] = {"address": address, "curator": view.curator, "members": sorted(view.members)}
        if view.curator != address and known and view.members != {view.curator, *(one.address for one in known)}:
            faults.append(stale_list(graph))
        # Of a team that was joined by hand, the peer ids are not known.
        teammates = {one.peer_id for one in known if one.address in view.members} if known else linked
        if len(view.members) > 1 and linked.isdisjoint(teammates):
            detail = f'This node is in touch with no other member of "{graph}", so facts wait until it is.'
            lonely.append(Fault(detail, "Unless the others are all offline, run the dkg.fleet.team playbook."))
    # A node whose teammates all sleep is not at fault, so that alone is advice.
    well = f"A member of {', '.join(graphs)}, and in touch with any others."
    return replace(Check.of(NAME, faults or lonely, well, means="degraded" if faults else None), found={"teams": teams})
