"""Unaddressed chat goes to the session with the latest stamp, and should go to one that somebody is looking at."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping

_MILLISECOND = 0.001


def stamps(active_at: Mapping[str, float], with_terminal: Container[str]) -> dict[str, float]:
    """Each session's own time, but set back where one without a terminal would beat one with."""
    published = {session: moment for session, moment in active_at.items() if session in with_terminal}
    ceiling = min(published.values(), default=math.inf)
    for session in sorted(active_at.keys() - published.keys(), key=lambda one: (active_at[one], one), reverse=True):
        ceiling = published[session] = min(active_at[session], ceiling - _MILLISECOND)
    return published
