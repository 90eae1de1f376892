"""Which hosts a rollout takes next, and how each fares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils._shared.text import Json
from .failures import failed_check
from .gates import Gate
from .rows import Hosts, Row, is_offline, rows_of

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
    verdicts = {host: _verdict(host, variables, is_dry_run=is_dry_run) for host, variables in hosts.items()}
    online = [verdict for verdict in verdicts.values() if verdict != "pending"]
    halted = online.count("failed") * 100 > plan["max_fail_percentage"] * len(online)
    return {"verdicts": verdicts, "has_judged": bool(online), "halted": halted}


def _verdict(host: str, variables: Mapping[str, Any], *, is_dry_run: bool) -> str:
    rows = rows_of(host, variables)
    if variables["__dkg_setup_failure"]:
        return "failed"
    if is_offline(rows):
        return "pending"
    # A dry run changed nothing, so only a refusal of the setup can count against a host.
    return "failed" if not is_dry_run and any(_objection(row, variables) for row in rows) else "passed"


def _objection(row: Row, variables: Mapping[str, Any]) -> str | None:
    plan = variables["__dkg_rollout"]
    aim = ["ready", "idle"] if row["wanted_state"] == "present" else [row["wanted_state"]]
    return Gate("rollout", plan["require"] or aim, plan["forbid"]).objection(row)


def rows_after_rollout(host: str, variables: Mapping[str, Any]) -> list[Row]:
    rows = rows_of(host, variables)
    verdict = "pending" if is_offline(rows) else "untouched"
    if variables.get("__dkg_gate"):  # a host that an earlier play lost has none
        verdict = variables["__dkg_gate"]["verdicts"][host]
    for row in rows:
        row["rollout"] = verdict
        if failure := variables.get("__dkg_setup_failure"):
            row.update(checks=[failed_check("setup", failure), *row["checks"]], gate="Its setup failed.")
        elif verdict == "failed" and (objection := _objection(row, variables)):
            row["gate"] = objection
    return rows


def summary(found: Mapping[str, list[Row]], earlier: Json | None, *, halted: bool) -> Json:
    """Each verdict's hosts, in the order in which the run takes them.

    A run on some of a stopped rollout's hosts continues that one, until none is failed or untouched.
    """
    others = (
        {verdict: [host for host in earlier[verdict] if host not in found] for verdict in VERDICTS} if earlier else {}
    )
    continues = bool(earlier and earlier["halted"] and (others["failed"] or others["untouched"]))
    hosts = {
        verdict: [
            *(others[verdict] if continues else ()),
            *(host for host, rows in found.items() if any(row["rollout"] == verdict for row in rows)),
        ]
        for verdict in VERDICTS
    }
    return {"halted": halted or continues, **hosts}


def applied(lists: Json, rows: list[Row]) -> Json:
    """Gives each row its host's verdict, and returns the lists without the hosts that have left the report."""
    verdicts = {host: verdict for verdict in VERDICTS for host in lists[verdict]}
    for row in rows:
        if row["host"] in verdicts:
            row["rollout"] = verdicts[row["host"]]
    known = {row["host"] for row in rows}
    return {**lists, **{verdict: [host for host in lists[verdict] if host in known] for verdict in VERDICTS}}
