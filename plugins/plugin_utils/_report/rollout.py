"""How each host fares in a rollout."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .rows import Row, failed_check, is_offline, rows_of

VERDICTS = {
    "failed": "Failed their gate",
    "untouched": "Not yet touched",
    "pending": "Pending, because offline",
    "passed": "Passed their gate",
}


def judge(host: str, variables: Mapping[str, Any], require: Sequence[str] | None) -> str:
    rows = rows_of(host, variables)
    if variables["__dkg_setup_failure"]:
        return "failed"
    if is_offline(rows):
        return "pending"
    is_well = all(row["status"] in (require or _as_intended(row, variables)) for row in rows)
    return "passed" if is_well else "failed"


def _as_intended(row: Row, variables: Mapping[str, Any]) -> set[str]:
    """Working, unless it was a removal that was rolled out."""
    statuses = {result.get("status") for result in variables[f"{row['agent']}_adapter_result"]}
    return statuses & {"absent", "disconnected"} or {"ready", "idle"}


def is_over_budget(verdicts: list[str], max_fail_percentage: float) -> bool:
    online = len(verdicts) - verdicts.count("pending")
    return verdicts.count("failed") * 100 > max_fail_percentage * online


def rows_after_rollout(host: str, variables: Mapping[str, Any]) -> list[Row]:
    rows = rows_of(host, variables)
    verdict = "pending" if is_offline(rows) else "untouched"
    if variables["__dkg_gate"]:
        verdict = variables["__dkg_gate"]["verdicts"][host]
    setup = [failed_check("setup", variables["__dkg_setup_failure"])] if variables["__dkg_setup_failure"] else []
    return [{**row, "checks": [*setup, *row["checks"]], "rollout": verdict} for row in rows]


def summary(rows: list[Row], *, halted: bool) -> dict[str, Any]:
    hosts = {
        verdict: list(dict.fromkeys(row["host"] for row in rows if row["rollout"] == verdict)) for verdict in VERDICTS
    }
    return {"halted": halted, **hosts}
