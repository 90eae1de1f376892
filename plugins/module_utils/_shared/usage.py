"""The terms in which memory's use is counted, on one machine and over the fleet."""

from __future__ import annotations

from datetime import date, timedelta

from . import clock

USES = {"prompt": "recalls", "start": "digests", "failure": "fixes"}
"""By the occasion on which an agent was given something."""

_WEEKS = 12


def week_of(day: str) -> str:
    """Its Monday. Empty for an entry with no date."""
    return day and str(date.fromisoformat(day) - timedelta(date.fromisoformat(day).weekday()))


def last_weeks() -> list[str]:
    """This week comes last."""
    return [week_of(str(clock.now().date() - timedelta(weeks=back))) for back in reversed(range(_WEEKS))]
