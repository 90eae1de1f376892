"""How long a node keeps shared memory. It is one setting for all of its graphs."""

from __future__ import annotations

from dataclasses import dataclass

from .._engine.steps import Diff, Plan, Step
from .._install.team_record import TeamRecord
from .._runtime.node.client import Node, part_of

_ROUTE = "/api/settings/shared-memory-ttl"
_DAY_MS = 86_400_000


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
