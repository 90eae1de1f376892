"""What an erase is to remove."""

from __future__ import annotations

import time
from typing import NamedTuple

from ...settings import Settings
from ...shared import clock
from ...shared.config import DAY_SECONDS
from ...shared.errors import DkgError
from ..erased import EVERY_AGENT, cutoff_for

WHATS = ("all", "forgotten", "expired")

_LEEWAY_SECONDS = 60  # between our clock and the node's


class EraseScope(NamedTuple):
    what: str
    cutoffs: dict[str, float]  # by agent, in Unix seconds: what was stored earlier goes

    @classmethod
    def of(cls, what: str | None, older_than: int | None, agents: list[Settings]) -> EraseScope | None:
        """None if nothing is asked for, as when no agent has a retention_days."""
        now = time.time()
        if older_than is not None:
            if older_than < 1:
                raise DkgError(f"The number of days must be 1 or more, not {older_than}.")
            return cls("expired", {EVERY_AGENT: now - min(older_than * DAY_SECONDS, now)})
        if what != "expired":
            return cls(what, {EVERY_AGENT: now} if what == "all" else {}) if what else None
        cutoffs = {agent.name: agent.expiry for agent in agents if agent.retention_days}
        if agents and all(agent.retention_days for agent in agents):  # then also the turns of an unknown agent
            cutoffs[EVERY_AGENT] = min(cutoffs.values())
        return cls(what, cutoffs) if cutoffs else None

    def covers(self, agent: str, stored_at: float | None) -> bool:
        """`all` spares only what has arrived since it was asked for. A date in the future comes from a wrong clock."""
        cutoff = cutoff_for(agent, self.cutoffs)
        if self.what == "all":
            return stored_at is None or not cutoff <= stored_at <= time.time() + _LEEWAY_SECONDS
        return stored_at is not None and stored_at < cutoff

    def __str__(self) -> str:
        if self.what == "expired":
            return f"turns from before {clock.iso_stamp(clock.at(max(self.cutoffs.values())))[:10]}"
        return "everything" if self.what == "all" else "what was forgotten"
