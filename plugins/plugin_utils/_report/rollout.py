"""Which hosts a rollout takes next, and how each fares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils._health.checks import STATUSES
from .rows import Hosts, Row, failed_check, is_offline, rows_of

VERDICTS = {
    "failed": "Failed their gate",
    "untouched": "Not yet touched",
    "pending": "Pending, because offline",
    "passed": "Passed their gate",
}


def schedule(hosts: Sequence[str], hostvars: Any) -> dict[str, Any]:
    """`hosts` and `serial` of the two plays that set hosts up. Those keywords see no host's own variables."""
    plans = (hostvars.raw_get(host).get("__dkg_rollout") for host in hosts)
    plan: Any = next(filter(None, plans), {"online": [], "canaries": 1, "batches": 1})
    gates = {host: hostvars.raw_get(host)["__dkg_gate"] for host in plan["online"]}
    halted = any(gate.get("halted") for gate in gates.values())
    untouched = [] if halted else [host for host, gate in gates.items() if not gate]
    return {"hosts": untouched or "!all", "canaries": plan["canaries"], "batches": plan["batches"]}


def gate(hosts: Hosts, *, is_dry_run: bool) -> dict[str, Any]:
    plan = next(iter(hosts.values()))["__dkg_rollout"]
    # A dry run changed nothing, so only a refusal of the setup can count against a host.
    require = STATUSES if is_dry_run else plan["require"]
    verdicts = {host: _verdict(host, variables, require) for host, variables in hosts.items()}
    online = [verdict for verdict in verdicts.values() if verdict != "pending"]
    halted = online.count("failed") * 100 > plan["max_fail_percentage"] * len(online)
    return {"verdicts": verdicts, "has_judged": bool(online), "halted": halted}


def _verdict(host: str, variables: Mapping[str, Any], require: Sequence[str] | None) -> str:
    rows = rows_of(host, variables)
    if variables["__dkg_setup_failure"]:
        return "failed"
    if is_offline(rows):
        return "pending"
    is_well = all(row["status"] in (require or _expected_statuses(row, variables)) for row in rows)
    return "passed" if is_well else "failed"


def _expected_statuses(row: Row, variables: Mapping[str, Any]) -> set[str]:
    """Those of a working adapter, or the state that a removal aimed at."""
    statuses = {result.get("status") for result in variables.get(f"{row['agent']}_adapter_result", ())}
    return statuses & {"absent", "disconnected"} or {"ready", "idle"}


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
