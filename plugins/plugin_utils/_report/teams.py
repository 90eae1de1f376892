"""Holding each member to its curator's list. A node is told of no removal, so it cannot tell by itself."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...module_utils._setup.checks import Check
from ...module_utils._setup.teams import TEAM_CHECK, not_a_member, stale_list
from ...module_utils._shared.errors import Fault
from .rows import Row


def compare_with_curators(rows: Sequence[Row]) -> None:
    """Also takes the lists out of the rows, since the report would grow with the square of a team's size."""
    views = [row.pop("teams", {}) for row in rows]
    lists = {
        (graph, view["curator"]): view["members"]
        for own in views
        for graph, view in own.items()
        if view["address"] == view["curator"]
    }
    for row, own in zip(rows, views):
        if faults := list(_faults(own, lists)):
            failed = Check.of(TEAM_CHECK, faults, "").for_ansible()
            row["checks"] = [failed if check["name"] == TEAM_CHECK else check for check in row["checks"]]
            if row["status"] in ("ready", "idle"):
                row["status"] = "degraded"


def _faults(own: Mapping[str, Any], lists: Mapping[tuple[str, str], list[str]]) -> Iterator[Fault]:
    for graph, view in own.items():
        theirs = lists.get((graph, view["curator"]), view["members"])
        if view["address"] not in theirs:
            yield not_a_member(graph)
        elif view["members"] != theirs:
            yield stale_list(graph)
