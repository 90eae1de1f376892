"""How much the fleet uses memory. An account's counts are added up here, and kept nowhere."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from ...module_utils._agents.table import AGENTS
from ...module_utils._shared.text import Json
from ...module_utils._shared.usage import USES, last_weeks
from .rows import Row

FEWEST_ACCOUNTS = 5


def take_use(rows: Iterable[Row]) -> list[Json]:
    """Out of the rows. Each of an account's rows has the same."""
    return list({(row["host"], row["user"]): use for row in rows if (use := row.pop("use"))}.values())


def weekly_totals(accounts: list[Json], earlier: Mapping[str, Json]) -> dict[str, Json | None]:
    """A week keeps the totals of the run that reached most of its users, so --limit and sleeping laptops lose none."""
    return {
        week: max(
            filter(None, [_totals([one[week] for one in accounts if week in one]), earlier.get(week)]),
            key=lambda totals: totals["accounts"],
            default=None,
        )
        for week in last_weeks()
    }


def _totals(users: list[Json]) -> Json | None:
    if len(users) < FEWEST_ACCOUNTS:
        return None
    agents = Counter(agent for one in users for agent in one["agents"])
    return {
        "accounts": len(users),
        "agents": {agent: agents[agent] for agent in AGENTS if agents[agent] >= FEWEST_ACCOUNTS},
        # A total to which few have added would be close to one person's count.
        **{
            use: sum(counts) if len(counts) >= FEWEST_ACCOUNTS else None
            for use in USES.values()
            for counts in [[one[use] for one in users if one[use]]]
        },
    }
