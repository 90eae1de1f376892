"""dkg_context_graph: one node's part in one team."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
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
from . import links
from .curator import Curator
from .member import GraphMove, Membership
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

    def own_part(node: Node) -> Part:
        return Membership(wanted, node, wanted.curator) if wanted.curator else Curator(wanted, node)

    if wanted.peers is not None:
        if wanted.is_present:  # for its refusals, which come before any change
            own_part(node_in(commands.account, dkg_home, wanted.timeout)).observe(TeamRecord.observe(dkg_home))
        plan = links.converge(commands, wanted.peers, timeout=wanted.timeout, check_mode=check_mode)
        url = plan.result.get("daemon_url") if not check_mode else None
        yield Plan(plan.steps, plan.problems)
    if not wanted.is_present:
        yield run(_Forgetting(wanted.graph))
        return
    node = node_in(commands.account, dkg_home, wanted.timeout, url)
    yield (plan := run(own_part(node)))
    if wanted.expiry_days is not None:
        yield run(Expiry(node, wanted.expiry_days))
    if wanted.moved_from and plan.result["joined"]:
        runtime = Runtime(commands.account.home, release)
        yield run(GraphMove(runtime, node.access, wanted.timeout, wanted.moved_from, wanted.graph, wanted.adopt))


class _Forgetting:
    def __init__(self, graph: str) -> None:
        self._graph = graph

    def observe(self, record: TeamRecord) -> TeamRecord:
        return record

    def plan(self, observed: TeamRecord) -> Plan:
        return Plan(list(observed.steps_to(observed.with_members(self._graph, None))))


@dataclass(frozen=True)
class Expiry:
    node: Node
    days: int

    def observe(self, _record: TeamRecord) -> float:
        return float(part_of(self.node.call("GET", _ROUTE), "ttlMs")) / _DAY_MS

    def plan(self, observed: float) -> Plan:
        if observed == self.days:
            return Plan()
        diff = Diff("shared memory", {"expiry_days": round(observed)}, {"expiry_days": self.days})
        how_long = f"for {self.days} days" if self.days else "for ever"
        return Plan([Step(f"keep shared memory {how_long}", [self._set], diff)])

    def _set(self) -> None:
        self.node.call("PUT", _ROUTE, {"ttlDays": self.days})
