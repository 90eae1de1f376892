"""The rows of the report, from what playbooks/tasks/health.yml registered on a host."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from .._agents import AGENTS, DEFAULT_AGENT, chosen_agents

Row = dict[str, Any]
Hosts = Mapping[str, Mapping[str, Any]]

WORST_FIRST = ["failed", "unreachable", "drifted", "degraded", "absent", "disconnected", "idle", "ready"]

_FIXES = {
    "unreachable": "Run again when the host is online. If it is, check its address, the login and become.",
    "failed": "Remove the cause and run again.",
}


def batch_variables(task_vars: Mapping[str, Any]) -> Hosts:
    """Results are read as they were registered: templating them is slow, and warns of every deprecated key in them."""
    hostvars = task_vars["hostvars"]
    hosts = {host: dict(hostvars.raw_get(host)) for host in task_vars["ansible_play_batch"]}
    for host, variables in hosts.items():
        variables["dkg_agents"] = hostvars[host]["dkg_agents"] if "dkg_agents" in variables else DEFAULT_AGENT
    return hosts


def rows_of(host: str, variables: Mapping[str, Any]) -> list[Row]:
    agents = chosen_agents(variables["dkg_agents"])
    rows = [_row(host, install, result) for install, result in _results(variables, agents)]
    return sorted(rows, key=lambda row: list(AGENTS).index(row["agent"]))


def worst_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (WORST_FIRST.index(row["status"]), row.get("rollout") != "failed"))


def is_offline(rows: list[Row]) -> bool:
    return all(row["status"] == "unreachable" for row in rows)


def failed_check(name: str, result: Mapping[str, Any], status: str = "failed") -> dict[str, Any]:
    """A failed task as a check. A loop's messages are in its failed items."""
    causes = [item for item in result.get("results", ()) if item.get("failed")] or [result]
    detail = " ".join(str(cause.get("msg", "The task failed.")).strip() for cause in causes)
    return {"name": name, "ok": False, "detail": detail, "fix": _FIXES[status]}


def _results(variables: Mapping[str, Any], agents: list[str]) -> Iterator[tuple[Mapping[str, str], Mapping[str, Any]]]:
    for registered in (variables["__dkg_own_health"], variables["__dkg_listed_health"]):
        if registered.get("failed") and "results" not in registered:  # the variables gave no list to loop over
            yield from (({"agent": agent}, registered) for agent in agents)
            return
        yield from ((result["__dkg_install"], result) for result in registered.get("results", ()))


def _row(host: str, install: Mapping[str, str], result: Mapping[str, Any]) -> Row:
    status, checks = result.get("status"), result.get("checks")
    if result.get("unreachable"):
        status, checks = "unreachable", [failed_check("connection", result, "unreachable")]
    elif result.get("failed"):
        status, checks = "failed", [failed_check("module", result)]
    return {
        "host": host,
        "user": result.get("user", install.get("user")),
        "agent": install["agent"],
        "profile": result.get("profile", install.get("profile")) or None,
        "status": status,
        "flags": result.get("flags", []),
        "checks": checks,
        "skipped_checks": result.get("skipped_checks", []),
        "sessions": result.get("sessions", []),
        "elected": (result.get("elected") or {}).get("session_id"),
    }
