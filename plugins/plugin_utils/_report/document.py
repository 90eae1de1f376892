"""report.json: this run's rows among those already known, judged and counted."""

from __future__ import annotations

import socket
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...module_utils._shared.ownership import FORMAT_VERSION
from . import history, triage
from .gates import Gate
from .pulled import LOCAL_NAMES
from .rows import ROW_STATUSES, Row, agent_of, by_host

Report = dict[str, Any]


def merged_rows(
    found: Mapping[str, list[Row]],
    earlier: Iterable[Row],
    pulled: Iterable[tuple[str, list[Row]]],
    *,
    inventory: Sequence[str],
    now: str,
) -> list[Row]:
    known = by_host(earlier)
    for host, rows in pulled:
        if history.seen_at(rows) >= history.seen_at(known.get(host, [])):
            known[host] = rows
    known.update({host: history.updated(rows, known.get(host, []), now) for host, rows in found.items()})
    # `found` adds the implicit localhost, which is in no inventory.
    return [row for host in dict.fromkeys([*inventory, *found]) for row in known.get(host, ())]


def report_of(rows: list[Row], *, now: str, release: str, stale_days: float, gate: Gate) -> Report:
    for row in rows:
        history.flag_by_age(row, now=now, stale_days=stale_days, release=release)
        if row["in_this_run"] and (objection := gate.objection(row)):
            row["gate"] = " ".join(filter(None, (row.get("gate"), objection)))
        row["condition"] = triage.condition_of(row)
    statuses, conditions = Counter(row["status"] for row in rows), Counter(triage.host_conditions(rows).values())
    report = {
        "formatVersion": FORMAT_VERSION,
        "generated_at": now,
        "release": release,
        "hosts": {condition: conditions[condition] for condition in triage.CONDITIONS},
        "totals": {status: statuses[status] for status in ROW_STATUSES},
        "rows": triage.worst_first(rows),
    }
    if rows and all(row["host"] in LOCAL_NAMES for row in rows):
        report["machine"] = socket.gethostname()
    return report


def culprits(report: Report, gate: Gate, *, halted: bool) -> dict[str, str]:
    """The hosts that fail the run, and why. Failures within a rollout's budget do not."""
    rows = (row for row in report["rows"] if "gate" in row and (halted or gate.objection(row)))
    return {host: _charge(own, halted=halted) for host, own in by_host(rows).items()}


def _charge(rows: list[Row], *, halted: bool) -> str:
    parts = ["The rollout stopped at its failure budget."] if halted and rows[0].get("rollout") == "failed" else []
    for row in rows:
        reasons = (problem.detail for problem in triage.problems_of(row) if problem.name != "gate")
        parts += [" for ".join(filter(None, (agent_of(row), row["user"]))) + ":", row["gate"], next(reasons, "")]
    return " ".join(filter(None, parts))
