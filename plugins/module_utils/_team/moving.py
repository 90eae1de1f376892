"""A move to a fresh graph: the facts go along, and the old graph is told and closed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .._setup.engine import Plan, Step
from .._setup.runtime import Runtime
from .._setup.teams import GraphView, Member, TeamRecord, route_of
from .._shared.client import Node
from .._shared.errors import DkgError
from .wanted import Wanted


class Observed(NamedTuple):
    record: TeamRecord
    lacking: int
    old: GraphView


@dataclass
class GraphMove:
    """`adopt` are the authors whose facts this node carries besides its own."""

    runtime: Runtime
    node: Node
    wanted: Wanted
    old: str
    new: str
    adopt: list[str] | None
    failure: str = ""

    def observe(self, record: TeamRecord) -> Observed:
        return Observed(record, self._carry_over(record, check=True), GraphView.observe(self.node, self.old))

    def plan(self, observed: Observed) -> Plan:
        record, lacking, old = observed
        summary = f"carry {lacking} fact(s) over to the fresh graph of {self.wanted.graph}"
        plan = Plan([Step(summary, [lambda: self._carry_over(record, check=False)])] * bool(lacking))
        plan.problems += filter(None, [self.failure])
        if self.adopt is None or self.new in record.adopted_into:
            return plan
        members = self.wanted.members or record.members.get(self.new) or []
        staying = {old.curator, *(one.address for one in members)}
        earlier = {key: Member(key, key) for key in old.members} | {
            one.address: one for one in record.members.get(self.old, ())
        }
        leavers = sorted(one for key, one in earlier.items() if key not in staying)
        if old.curator == self.node.agent_address.lower():
            names = ", ".join(one.name for one in leavers)
            summary = f"remove {names} from {self.wanted.graph}" if leavers else f"close the graph {self.old}"
            plan.steps.append(Step(summary, [lambda: self._close(old, [one.address for one in leavers])]))
            plan.result = {"removed": [one.name for one in leavers]}
        done = replace(record.with_members(self.old, None), adopted_into=[*record.adopted_into, self.new])
        plan.steps += record.steps_to(done)
        return plan

    def _carry_over(self, record: TeamRecord, *, check: bool) -> int:
        """The others' facts only once, or a leaver could go on speaking to the team through the old graph."""
        adopt = [] if self.new in record.adopted_into else self.adopt or []
        return int(self._call("move_team_facts", new_graph=self.new, adopt=adopt, check=check))

    def _close(self, old: GraphView, leavers: list[str]) -> None:
        """The notice comes first, so that the leavers get it too. The team is safe in the fresh graph without it."""
        try:
            self._call("announce_team_move", leavers=leavers)
        except DkgError as error:
            self.failure = (
                f"An offline member of {self.wanted.graph} may use its old graph until a run reaches it. {error}"
            )
        # Under any other spelling the node would stop listing one, and go on serving it.
        for spelling in (one for one in old.spellings if one.lower() in leavers):
            self.node.call("POST", route_of(self.old, "remove-participant"), {"agentAddress": spelling})

    def _call(self, function: str, **arguments: object) -> Any:
        common = {"node": self.node.access.as_json(), "seconds": self.wanted.timeout, "old_graph": self.old}
        return self.runtime.call(function, {**common, **arguments})
