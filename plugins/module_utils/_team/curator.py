"""The curator's part: make the graph, admit the listed nodes that have asked, and remove those that have left."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from .._setup.engine import Diff, Plan, Step
from .._setup.teams import GRAPHS, GraphView, Member, TeamRecord, route_of
from .._shared.client import Node, part_of
from .._shared.errors import DkgError
from .wanted import Wanted

_PRIVATE = 1
_MOVE = "give the team a new graph name, with moved_from: {graph}"


@dataclass(frozen=True)
class Observed:
    address: str
    view: GraphView
    requests: dict[str, str]  # each waiting address, and the node's spelling of it
    record: TeamRecord


@dataclass(frozen=True)
class Curator:
    wanted: Wanted
    node: Node

    def observe(self, record: TeamRecord) -> Observed:
        graph, address = self.wanted.graph, self.node.agent_address.lower()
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
        graph, view = self.wanted.graph, observed.view
        before = view.members | {observed.address}
        # A record that has outlived its graph tells of members of no use.
        known = {one.address: one for one in observed.record.members.get(graph, ()) if view.exists}
        listed = self.wanted.members
        wanted = {one.address: one for one in (known.values() if listed is None else listed)}
        leavers = [one for key, one in known.items() if key in before - wanted.keys() - {observed.address}]
        # The node would let one whom it once removed read again, but never lists it, so no member would send to it.
        newcomers = [one for key, one in wanted.items() if key not in before and key not in known]
        admitted = [one for one in newcomers if one.address in observed.requests or self.wanted.will_ask]
        after = before - {one.address for one in leavers} | {one.address for one in admitted}
        roster = {**known, **{key: one for key, one in wanted.items() if key in after}}

        def named(addresses: Iterable[str]) -> list[Member]:
            return sorted((roster.get(key) or Member(key, key) for key in addresses), key=lambda one: one.name)

        steps = [] if view.exists else [Step(f"create the private graph {graph}", [self._create])]
        steps += [self._removal(one, view) for one in leavers]
        steps += [self._admission(one, observed.requests) for one in admitted]
        if steps:
            sides = ({"members": _names(named(side))} for side in (before if view.exists else (), after))
            steps[0] = replace(steps[0], diff=Diff(graph, *sides))
        steps += observed.record.steps_to(observed.record.with_members(graph, roster.values()))

        removed, pending = named(roster.keys() - after), [one for one in newcomers if one not in admitted]
        plan = Plan(steps, self._warnings(removed, after - roster.keys() - {observed.address}, wanted))
        plan.result = {
            "joined": True,
            "members": [one.as_json() for one in named(after)],
            "pending": _names(pending),
            "removed": _names(removed),
        }
        return plan

    def _warnings(self, removed: list[Member], strangers: set[str], wanted: dict[str, Member]) -> list[str]:
        graph = self.wanted.graph
        move, warnings = _MOVE.format(graph=graph), []
        if removed:
            warnings.append(
                f"Removed from {graph}: {', '.join(f'{one.name} ({one.address})' for one in removed)}. A removed node "
                "keeps the facts that it has, and on DKG 10.0.0-rc.10 it can still fetch new ones from any member. "
                f"To shut it out, {move}."
            )
        if barred := [one for one in removed if self.wanted.members and one.address in wanted]:
            warnings.append(
                f"Still listed for {graph}, which cannot admit a removed node again: {', '.join(_names(barred))}. "
                f"Take it off the list. Or, to have it back, {move}."
            )
        if strangers and self.wanted.members is not None:
            warnings.append(
                f"{graph} has members that were admitted by other means, and they stay: "
                f"{', '.join(sorted(strangers))}. To be rid of them, {move}."
            )
        return warnings

    def _create(self) -> None:
        graph = self.wanted.graph
        self.node.call("POST", f"{GRAPHS}/create", {"id": graph, "name": graph, "accessPolicy": _PRIVATE})

    def _admission(self, member: Member, requests: dict[str, str]) -> Step:
        approve = partial(self._post, "approve-join", requests.get(member.address, member.address))
        return Step(f"admit {member.name} to {self.wanted.graph}", [approve])

    def _removal(self, member: Member, view: GraphView) -> Step:
        """Under any other spelling the node would stop listing it, and go on serving it."""
        spellings = [spelling for spelling in view.spellings if spelling.lower() == member.address]
        actions = [partial(self._post, "remove-participant", spelling) for spelling in spellings]
        return Step(f"remove {member.name} from {self.wanted.graph}", actions)

    def _post(self, action: str, address: str) -> None:
        self.node.call("POST", route_of(self.wanted.graph, action), {"agentAddress": address})


def _names(members: Iterable[Member]) -> list[str]:
    return [member.name for member in members]
