"""dkg_context_graph: one node's part in one team."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from .._node.commands import Commands
from .._setup import engine
from .._setup.account import Account
from .._setup.engine import Diff, Plan, Step
from .._setup.node import find_node
from .._setup.release import Release
from .._setup.runtime import Runtime
from .._setup.teams import TeamRecord
from .._shared.client import Node, part_of
from .._shared.errors import DkgError
from .._shared.team_graphs import EVERYBODY, current_graph, generation_of, graphs_of, listed_graphs
from . import links
from .curator import Curator, graph_for
from .member import Membership
from .moving import GraphMove
from .wanted import Wanted

_ROUTE = "/api/settings/shared-memory-ttl"
_DAY_MS = 86_400_000


class Part(Protocol):
    def observe(self, record: TeamRecord) -> Any: ...

    def plan(self, observed: Any) -> Plan: ...


def node_in(account: Account, dkg_home: Path, timeout: float, url: str | None = None) -> Node:
    access = find_node(account, {"dkg_home": str(dkg_home), "daemon_url": url}, {}, {})
    return Node(access, timeout, token_fix=f"Check {dkg_home / 'auth.token'}.")


def converge(wanted: Wanted, commands: Commands, release: Release, *, check_mode: bool) -> Plan:
    done = Plan()
    try:
        for plan in _stages(wanted, commands, release, check_mode=check_mode):
            done.steps += plan.steps
            done.problems += [*plan.problems, *plan.notes]
            done.result.update(plan.result)
    except DkgError as error:
        error.done = [*(step.summary for step in done.steps), *error.done]
        raise
    return done


def _stages(wanted: Wanted, commands: Commands, release: Release, *, check_mode: bool) -> Iterator[Plan]:
    """The restart comes first, since it would cut a sync short."""
    dkg_home, url = commands.dkg_home, None

    def run(part: Part) -> Plan:
        def observe() -> Any:
            return part.observe(TeamRecord.observe(dkg_home))

        return engine.converge(dkg_home, observe, part.plan, check_mode=check_mode)

    if wanted.peers is not None:
        if wanted.is_present:  # for its refusals, which come before any change
            _own_part(wanted, node_in(commands.account, dkg_home, wanted.timeout), dkg_home).observe(
                TeamRecord.observe(dkg_home)
            )
        plan = links.converge(commands, wanted.peers, timeout=wanted.timeout, check_mode=check_mode)
        url = plan.result.get("daemon_url") if not check_mode else None
        yield Plan(plan.steps, plan.problems)
    if not wanted.is_present:
        yield run(_Forgetting(wanted.graph))
        return
    node = node_in(commands.account, dkg_home, wanted.timeout, url)
    runtime, part = Runtime(commands.account.home, release), _own_part(wanted, node, dkg_home)
    yield (plan := run(part))
    if wanted.expiry_days is not None:
        yield run(Expiry(node, wanted.expiry_days))
    # The curator's record has an earlier graph until its facts have been carried over.
    earlier = [one for one in graphs_of(wanted.graph, TeamRecord.observe(dkg_home).members) if one != part.graph]
    if earlier and not wanted.curator:
        yield run(GraphMove(runtime, node, wanted, earlier[-1], part.graph, [EVERYBODY]))
    if wanted.moved_from and plan.result["joined"]:
        old = current_graph(wanted.moved_from, listed_graphs(node))
        yield run(GraphMove(runtime, node, wanted, old, part.graph, wanted.adopt))


def _own_part(wanted: Wanted, node: Node, dkg_home: Path) -> Membership | Curator:
    if wanted.curator:
        return Membership(
            wanted, node, wanted.graph_id or current_graph(wanted.graph, listed_graphs(node)), wanted.curator
        )
    return Curator(wanted, node, graph_for(wanted, node, TeamRecord.observe(dkg_home)))


class _Forgetting:
    def __init__(self, graph: str) -> None:
        self._graph = graph

    def observe(self, record: TeamRecord) -> TeamRecord:
        return record

    def plan(self, observed: TeamRecord) -> Plan:
        others = {graph: one for graph, one in observed.members.items() if not generation_of(graph, self._graph)}
        return Plan(
            list(observed.steps_to(replace(observed, members=others, expiry_days=observed.expiry_days * bool(others))))
        )


@dataclass(frozen=True)
class Expiry:
    node: Node
    days: int

    def observe(self, record: TeamRecord) -> tuple[TeamRecord, float]:
        return record, float(part_of(self.node.call("GET", _ROUTE), "ttlMs")) / _DAY_MS

    def plan(self, observed: tuple[TeamRecord, float]) -> Plan:
        """The record is for the store's copy, which outlives the node's."""
        record, days = observed
        diff = Diff("shared memory", {"expiry_days": round(days)}, {"expiry_days": self.days})
        how_long = f"for {self.days} days" if self.days else "for ever"
        steps = [Step(f"keep shared memory {how_long}", [self._set], diff)] * (days != self.days)
        return Plan([*steps, *record.steps_to(replace(record, expiry_days=self.days))])

    def _set(self) -> None:
        self.node.call("PUT", _ROUTE, {"ttlDays": self.days})
