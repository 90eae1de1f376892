"""How much memory holds, and how often it was used: for `dkg-fleet stats` and the fleet's report."""

from __future__ import annotations

from typing import NamedTuple

from ..shared.text import Json
from ..shared.usage import USES, last_weeks, week_of
from .tables import Tables


class Count(NamedTuple):
    day: str
    agent: str
    project: str
    what: str
    """An occasion, or the kind of an entry."""
    times: int


def uses_since(tables: Tables, day: str) -> list[Count]:
    return list(map(Count._make, tables.execute("SELECT * FROM uses WHERE day >= ?", (day,))))


def weekly_use(tables: Tables) -> dict[str, Json]:
    """All that the fleet's report learns of an account's use: no project, profile or day."""
    weeks: dict[str, Json] = {}
    for one in uses_since(tables, last_weeks()[0]):
        week = weeks.setdefault(week_of(one.day), {"agents": [], **dict.fromkeys(USES.values(), 0)})
        week["agents"] = sorted({*week["agents"], one.agent.partition("/")[0]})
        week[USES[one.what]] += one.times
    return weeks


def holdings(tables: Tables) -> list[Count]:
    """A fact has no agent: its owner is only the one whose node gets it."""
    agent = "CASE WHEN kind = 'fact' THEN '' WHEN agent = '' THEN owner ELSE rtrim(agent || '/' || profile, '/') END"
    query = f"SELECT substr(date, 1, 10), {agent}, project, kind, count(*) FROM entries WHERE hidden = ''"
    return list(map(Count._make, tables.execute(f"{query} AND (place, id) NOT IN withdrawals GROUP BY 1, 2, 3, 4")))
