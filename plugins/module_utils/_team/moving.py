"""A member's part in a move to a fresh graph."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._engine.steps import Plan, Step
from .._install.team_record import TeamRecord
from .._runtime.memory.team.moving import carry_over
from .._runtime.node.client import Node


@dataclass(frozen=True)
class Move:
    node: Node
    old: str
    new: str
    adopt: list[str] | None

    def observe(self, record: TeamRecord) -> tuple[TeamRecord, int]:
        return record, carry_over(self.node, self.old, self.new, self._adopted(record), check=True)

    def plan(self, observed: tuple[TeamRecord, int]) -> Plan:
        record, lacking = observed

        def carry() -> None:
            carry_over(self.node, self.old, self.new, self._adopted(record))

        steps = [Step(f"carry {lacking} fact(s) over from {self.old} to {self.new}", [carry])] if lacking else []
        if self.adopt is not None and self.new not in record.adopted_into:
            steps += record.steps_to(replace(record, adopted_into=[*record.adopted_into, self.new]))
        return Plan(steps)

    def _adopted(self, record: TeamRecord) -> list[str]:
        """Only once, or a leaver could go on speaking to the team through the old graph."""
        return [] if self.new in record.adopted_into else self.adopt or []
