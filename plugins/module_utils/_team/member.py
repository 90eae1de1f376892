"""A member's part: reach the curator, ask to join, and bring its own member list up to the curator's."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass, replace

from .._setup.engine import Plan, Step
from .._setup.teams import GraphView, Member, TeamRecord, linked_peers, route_of
from .._shared.client import Node, part_of
from .._shared.errors import DkgError
from .wanted import Wanted

_PROFILES = "agents"  # the public graph of all nodes' profiles
_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Observed:
    address: str
    view: GraphView
    is_linked: bool
    record: TeamRecord


@dataclass
class Membership:
    """One run's dealings with the curator."""

    wanted: Wanted
    node: Node
    graph: str
    curator: Member
    is_waiting: bool = False  # it has asked, and the curator has yet to approve
    has_dialled: bool = False
    dial_failure: str | None = None

    def observe(self, record: TeamRecord) -> Observed:
        graph = self.graph
        view = GraphView.observe(self.node, graph)
        if view.exists and not (view.is_private and view.curator == self.curator.address):
            raise DkgError(
                f"This node already has a graph {graph} that is not {self.curator.name}'s, and joining would mix the "
                "two. Give the team another name."
            )
        is_linked = self.curator.peer_id in linked_peers(self.node)
        return Observed(self.node.agent_address.lower(), view, is_linked, record)

    def plan(self, observed: Observed) -> Plan:
        graph, ours, listed = self.wanted.graph, observed.view.members, self.wanted.members
        theirs = ours if listed is None else {self.curator.address, *(one.address for one in listed)}
        is_admitted = observed.address in theirs
        plan = Plan(result={"joined": is_admitted})
        if not observed.is_linked and self.curator.multiaddr and not self.has_dialled:
            summary = f"connect to {self.curator.name}"
            plan.steps.append(Step(summary, [self._dial], had_effect=lambda: not self.dial_failure))
        if observed.address not in ours & theirs:
            if not self.is_waiting:
                plan.steps.append(Step(f"{'join' if is_admitted else 'ask to join'} {graph}", [self._ask]))
        elif ours != theirs:
            actions = [*[self._ask] * bool(theirs - ours), *[self._catch_up] * bool(ours - theirs)]
            plan.steps.append(Step(f"refresh the member list of {graph}", actions))
        if is_admitted and listed is not None:
            for step in observed.record.steps_to(observed.record.with_members(self.graph, listed)):
                plan.steps.append(replace(step, actions=[self._fetch_keys, *step.actions]))
        if self.dial_failure and not observed.is_linked:
            plan.problems.append(self.dial_failure)
        return plan

    def _dial(self) -> None:
        """A failure is not the end: asked to join, the node also looks for the curator through its relays."""
        self.has_dialled = True
        try:
            self.node.call("POST", "/api/connect", {"multiaddr": self.curator.multiaddr})
        except DkgError:
            self.dial_failure = (
                f"The node cannot reach {self.curator.name} at {self.curator.multiaddr}. Open that port, or set "
                "dkg_team_address for that host to a name or address at which its team can reach it."
            )

    def _ask(self) -> None:
        """The curator answers one whom it has admitted already by having it sync."""
        graph = self.graph
        delegation = part_of(self.node.call("POST", route_of(graph, "sign-join")), "delegation")
        request = {"delegation": delegation, "curatorPeerId": self.curator.peer_id}
        try:
            self.is_waiting = self.node.call("POST", route_of(graph, "request-join"), request)["status"] == "pending"
        except DkgError as error:
            raise DkgError(
                " ".join(filter(None, [f"Cannot ask to join {self.wanted.graph}. {error}", self.dial_failure]))
            ) from None
        if not self.is_waiting:
            self._wait_for({self.node.agent_address.lower(), *(one.address for one in self.wanted.members or ())})

    def _wait_for(self, addresses: set[str]) -> None:
        deadline = time.monotonic() + self.wanted.timeout
        while not addresses <= GraphView.observe(self.node, self.graph).members:
            if time.monotonic() > deadline:
                raise DkgError(
                    f"The member list of {self.wanted.graph} did not come from {self.curator.name} within "
                    f"{self.wanted.timeout:g} seconds. See `dkg logs` on both, and run again."
                )
            time.sleep(_POLL_SECONDS)

    def _fetch_keys(self) -> None:
        """A share needs each member's public key, and members that have met only the curator lack each other's."""
        with suppress(DkgError):  # a node that meets other peers gets them there
            self._fetch(_PROFILES)

    def _fetch(self, graph: str) -> None:
        request = {"contextGraphId": graph, "peerId": self.curator.peer_id, "includeDurable": True}
        self.node.call("POST", "/api/shared-memory/catchup", request, slow=True)

    def _catch_up(self) -> None:
        """Only this tells a member of a removal."""
        self._fetch(graph := self.graph)
        listed = {self.curator.address, *(one.address for one in self.wanted.members or ())}
        if surplus := GraphView.observe(self.node, graph).members - listed:
            remedy = self.dial_failure or f"Run again. If that stays, give the team a new graph, moved_from: {graph}."
            raise DkgError(f"This node still shares {graph} with {', '.join(sorted(surplus))}. {remedy}")
