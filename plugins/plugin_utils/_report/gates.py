"""What a gate holds against a row. The report's gate and the rollout's are the same but for their variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .rows import Row


class Gate(NamedTuple):
    playbook: str  # as in dkg_PLAYBOOK_require
    require: Sequence[str] | None
    forbid: Sequence[str]

    def objection(self, row: Row) -> str | None:
        objections = []
        if self.require and row["status"] not in self.require:
            wanted = " or ".join(self.require)
            objections.append(f"It is {row['status']}, and dkg_{self.playbook}_require asks for {wanted}.")
        # The other flags of an offline host are what an earlier run saw.
        current = [flag for flag in row["flags"] if row["status"] != "unreachable" or flag == "stale"]
        if forbidden := [flag for flag in current if flag in self.forbid]:
            objections.append(f"It is {' and '.join(forbidden)}, which dkg_{self.playbook}_forbid does not allow.")
        return " ".join(objections) or None
