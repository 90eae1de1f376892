"""The rows of the report, from what each role's health tasks registered on a host."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils._runtime.errors import DkgError

Row = dict[str, Any]

AGENTS = ("prime", "hermes")
WORST_FIRST = ["failed", "unreachable", "drifted", "degraded", "absent", "disconnected", "idle", "ready"]

_FIXES = {
    "unreachable": "Run again when the host is online. If it is, check its address, the login and become.",
    "failed": "Remove the cause and run again.",
}


def rows_of(host: str, variables: Mapping[str, Any]) -> list[Row]:
    _check_agents(variables)
    return [_row(host, agent, result) for agent in AGENTS for result in _results(agent, variables)]


def _check_agents(variables: Mapping[str, Any]) -> None:
    named = variables.get("dkg_agents", AGENTS[0])
    names = [name.strip() for name in named.split(",")] if isinstance(named, str) else named
    if not (isinstance(names, list) and names and all(name in (*AGENTS, "both") for name in names)):
        raise DkgError(f"dkg_agents is {named!r}. Give prime, hermes or both.")


def worst_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (WORST_FIRST.index(row["status"]), row.get("rollout") != "failed"))


def is_offline(rows: list[Row]) -> bool:
    return all(row["status"] == "unreachable" for row in rows)


def failed_check(name: str, result: Mapping[str, Any], status: str = "failed") -> dict[str, Any]:
    """A task that failed, told as a check. Of a loop, it is the items that say why."""
    causes = [item for item in result.get("results", ()) if item.get("failed")] or [result]
    detail = " ".join(str(cause.get("msg", "The task failed.")).strip() for cause in causes)
    return {"name": name, "ok": False, "detail": detail, "fix": _FIXES[status]}


def _results(agent: str, variables: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    for accounts in ("own", "listed"):
        registered = variables[f"__{agent}_adapter_{accounts}_health"]
        yield from (result for result in registered.get("results", [registered]) if not result.get("skipped"))


def _row(host: str, agent: str, result: Mapping[str, Any]) -> Row:
    status, checks = result.get("status"), result.get("checks")
    if result.get("unreachable"):
        status, checks = "unreachable", [failed_check("connection", result, "unreachable")]
    elif result.get("failed"):
        status, checks = "failed", [failed_check("module", result)]
    # Where the module did not get to say whom it examined, the loop's variables do.
    user, profile = (result.get(f"__{agent}_adapter_{name}") for name in ("user", "profile"))
    user, profile = result.get(f"__{agent}_adapter_pair", (user, profile))
    return {
        "host": host,
        "user": result.get("user", user),
        "agent": agent,
        "profile": result.get("profile", profile) or None,
        "status": status,
        "checks": checks,
        "skipped_checks": result.get("skipped_checks", []),
        "sessions": result.get("sessions", []),
        "elected": (result.get("elected") or {}).get("session_id"),
    }
