"""The curator's part: make the graph, admit the listed nodes that have asked, and leave those who have left behind."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from .._setup.engine import Diff, Plan, Step
from .._setup.teams import GraphView, Member, TeamRecord, route_of
from .._shared.client import Node, part_of
from .._shared.errors import DkgError
from .._shared.team_graphs import GRAPHS, current_graph, graph_after, graphs_of, listed_graphs
from .wanted import Wanted

_PRIVATE = 1


@dataclass(frozen=True)
class Observed:
    address: str
    view: GraphView
    requests: dict[str, str]  # each waiting address, and the node's spelling of it
    record: TeamRecord


def graph_for(wanted: Wanted, node: Node, record: TeamRecord) -> str:
    """A fresh one if a member has left, since a node serves a graph to whoever was ever in it."""
    listed = listed_graphs(node)
    graph = current_graph(wanted.graph, listed)
    view = GraphView.observe(node, graph, listed)
    if wanted.members is None or not (view.is_private and view.curator == node.agent_address.lower()):
        return graph
    staying = {view.curator, *(one.address for one in wanted.members)} & view.members
    has_lost_one = any(one.address not in staying for one in record.members.get(graph, ()))
    return graph_after(graph, wanted.graph) if has_lost_one else graph


@dataclass(frozen=True)
class Curator:
    wanted: Wanted
    node: Node
    graph: str

    def observe(self, record: TeamRecord) -> Observed:
        graph, address = self.graph, self.node.agent_address.lower()
        view = GraphView.observe(self.node, graph)
        if view.exists and not (view.is_private and view.curator == address):
            whose = f"is curated by {view.curator}" if view.is_private else "is public"
            raise DkgError(
                f"The graph {graph} {whose}, so this node cannot make it a team's. Choose another name, and if it "
                f"was the team's until now, add moved_from: {graph}."
            )
        rows = part_of(self.node.call("GET", route_of(graph, "join-requests")), "requests") if view.exists else []
        return Observed(address, view, {row["agentAddress"].lower(): row["agentAddress"] for row in rows}, record)

    def plan(self, observed: Observed) -> Plan:
        team, view, record = self.wanted.graph, observed.view, observed.record
        before = view.members | {observed.address}
        # A record that has outlived its graph tells of members of no use.
        known = {one.address: one for one in record.members.get(self.graph, ()) if view.exists}
        wanted = {one.address: one for one in self.wanted.members or ()}
        newcomers = [one for key, one in wanted.items() if key not in before]
        admitted = [one for one in newcomers if one.address in observed.requests or self.wanted.will_ask]
        after = before | {one.address for one in admitted}
        roster = {**known, **{key: one for key, one in wanted.items() if key in after}}

        def named(addresses: Iterable[str]) -> list[Member]:
            return sorted((roster.get(key) or Member(key, key) for key in addresses), key=lambda one: one.name)

        creation = f"create the private graph {team}" if self.graph == team else f"move {team} to a fresh graph"
        steps = [] if view.exists else [Step(creation, [self._create])]
        steps += [self._admission(one, observed.requests) for one in admitted]
        if steps:
            earlier = [one for graph in graphs_of(team, record.members)[-1:] for one in record.members[graph]]
            sides = (named(before) if view.exists else earlier * (self.graph != team), named(after))
            steps[0] = replace(steps[0], diff=Diff(team, *({"members": sorted(_names(side))} for side in sides)))
        steps += record.steps_to(record.with_members(self.graph, roster.values()))
        plan = Plan(steps)
        if (strangers := after - roster.keys() - {observed.address}) and self.wanted.members is not None:
            plan.problems.append(
                f"{team} has members that were admitted by other means, and they stay until the team next moves: "
                f"{', '.join(sorted(strangers))}."
            )
        plan.result = {
            "joined": True,
            "members": [{**one._replace(missing_since=None).as_json(), "graph": self.graph} for one in named(after)],
            "pending": _names(one for one in newcomers if one not in admitted),
            "removed": [],
        }
        return plan

    def _create(self) -> None:
        self.node.call(
            "POST", f"{GRAPHS}/create", {"id": self.graph, "name": self.wanted.graph, "accessPolicy": _PRIVATE}
        )

    def _admission(self, member: Member, requests: dict[str, str]) -> Step:
        values = {"agentAddress": requests.get(member.address, member.address)}
        approve = partial(self.node.call, "POST", route_of(self.graph, "approve-join"), values)
        return Step(f"admit {member.name} to {self.wanted.graph}", [approve])


def _names(members: Iterable[Member]) -> list[str]:
    return [member.name for member in members]
