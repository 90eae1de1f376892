"""What an erase is to remove."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..settings import Settings
from ..shared.config import DAY_SECONDS
from ..shared.connections import agent_name
from ..shared.errors import DkgError
from .entries import TURN, Entry, stamp

EVERY_AGENT = "*"
PRIME_SESSION = "prime-agent:dkg-ui:"
"""What the node puts before the id of a session of Prime Agent's."""

_LEEWAY_SECONDS = 60  # between our clock and the node's


class EraseScope(NamedTuple):
    what: str
    cutoffs: dict[str, float]  # by agent, in Unix seconds: what is older goes

    @classmethod
    def of(cls, what: str | None, older_than: int | None, agents: Sequence[Settings]) -> EraseScope | None:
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

    def cutoff_of(self, agent: str) -> float:
        """For what was noted of its sessions."""
        return math.inf if self.what == "all" else cutoff_for(agent, self.cutoffs)

    def takes(self, entry: Entry) -> bool:
        if entry.kind != TURN:
            return self.what == "all" and self.covers("", entry.seconds)
        agent = entry.origin.agent or "prime" * entry.session.startswith(PRIME_SESSION)
        return self.covers(agent_name(agent, entry.origin.profile), entry.seconds)

    def covers(self, agent: str, stored_at: float | None) -> bool:
        """`all` spares only what has arrived since it was asked for. A date in the future comes from a wrong clock."""
        cutoff = cutoff_for(agent, self.cutoffs)
        if self.what == "all":
            return stored_at is None or not cutoff <= stored_at <= time.time() + _LEEWAY_SECONDS
        return stored_at is not None and stored_at < cutoff

    def __str__(self) -> str:
        if self.what == "expired":
            return f"turns from before {stamp(max(self.cutoffs.values()))[:10]}"
        return "everything" if self.what == "all" else "what was forgotten"


def cutoff_for(agent: str, cutoffs: Mapping[str, float]) -> float:
    return max(cutoffs.get(agent, -math.inf), cutoffs.get(EVERY_AGENT, -math.inf))


def latest(*cutoffs: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(pair for each in cutoffs for pair in each.items()))
