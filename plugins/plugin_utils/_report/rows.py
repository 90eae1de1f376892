"""The rows of the report, from what playbooks/tasks/health.yml registered on a host."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...module_utils._agents.table import AGENTS, DEFAULT_AGENT
from ...module_utils._setup.flags import NO_VERSIONS
from ...module_utils._shared.errors import DkgError
from .._action import without_nulls
from .._variables import chosen_agents
from .failures import failed_check, task_failure

Row = dict[str, Any]
Hosts = Mapping[str, Mapping[str, Any]]

ROW_STATUSES = ["failed", "unreachable", "drifted", "degraded", "absent", "disconnected", "idle", "ready"]
FLAGS = ["noncompliant", "unlisted", "outdated", "paused", "stale"]

_LEFT_OUT = {"unreachable": True, "msg": "An earlier play of this run could not reach this host, or failed on it."}


def batch_variables(task_vars: Mapping[str, Any]) -> Hosts:
    return {host: _variables(task_vars["hostvars"], host) for host in task_vars["ansible_play_batch"]}


def play_variables(task_vars: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """One host at a time, and also those that Ansible took out of the run before this play."""
    active = set(task_vars["ansible_play_batch"])
    for host in task_vars["ansible_play_hosts_all"]:
        variables = _variables(task_vars["hostvars"], host)
        yield host, variables if host in active else {**variables, "__dkg_health": _LEFT_OUT}


def rows_of(host: str, variables: Mapping[str, Any]) -> list[Row]:
    results = list(_results(variables, chosen_agents(variables["dkg_agents"])))
    of_agents = [(install, result) for install, result in results if "agent" in install]
    found = [(install, result) for install, result in of_agents if result.get("agent_found", True)]
    # An agent that is wanted only where it is installed has no row elsewhere, but a host always has one.
    found = found or [({**install, "state": "absent"}, result) for install, result in of_agents[:1]]
    rows = [_row(host, install, result) for install, result in found]
    rows.sort(key=lambda row: list(AGENTS).index(row["agent"]))
    for row in rows:
        if row["user"] is None and variables.get("ansible_user"):
            row["login"] = str(variables["ansible_user"])
    if answered := [row for row in rows if row["status"] != "unreachable"]:
        _flag_unlisted(answered[0], rows, results)
    return rows


def is_offline(rows: Iterable[Row]) -> bool:
    return all(row["status"] == "unreachable" for row in rows)


def set_flag(row: Row, flag: str, reason: str | None) -> None:
    """None takes the flag off."""
    reasons = {name: row["flag_reasons"].get(name, "") for name in row["flags"]}
    reasons = {name: text for name, text in {**reasons, flag: reason}.items() if text is not None}
    row.update(flags=[name for name in FLAGS if name in reasons], flag_reasons=reasons)


def agent_of(row: Mapping[str, Any]) -> str:
    return "/".join(filter(None, (row["agent"], row["profile"])))


def user_of(row: Row) -> str:
    return row["user"] or row.get("login") or ""


def by_host(rows: Iterable[Row]) -> dict[str, list[Row]]:
    hosts: dict[str, list[Row]] = {}
    for row in rows:
        hosts.setdefault(row["host"], []).append(row)
    return hosts


def _variables(hostvars: Any, host: str) -> dict[str, Any]:
    """Results are read as they were registered: templating them is slow, and warns of every deprecated key in them."""
    variables = {"dkg_agents": DEFAULT_AGENT, **hostvars.raw_get(host)}
    if "{" in str(variables["dkg_agents"]):
        variables["dkg_agents"] = hostvars[host]["dkg_agents"]
    login = variables.pop("ansible_user", None)
    if isinstance(login, str) and "{" not in login:  # it is only shown, which is not worth a template's errors
        variables["ansible_user"] = login
    return variables


def _results(variables: Mapping[str, Any], agents: list[str]) -> Iterator[tuple[Mapping[str, str], Mapping[str, Any]]]:
    if "__dkg_health" not in variables:
        raise DkgError("No host has been examined, so there is nothing to judge. Run this without --start-at-task.")
    registered = variables["__dkg_health"]
    if "results" in registered:
        for result in registered["results"]:
            account = without_nulls({"user": result["__dkg_account"]["user"]})
            installs = [{**account, **install} for install in result["__dkg_account"]["installs"]] or [account]
            # A run that failed as a whole is the result of all its agents.
            yield from zip(installs, result.get("agents") or itertools.repeat(result))
    elif registered.get("failed") or registered.get("unreachable"):  # no loop ran
        yield from (({"agent": agent}, registered) for agent in agents)


def _row(host: str, install: Mapping[str, str], result: Mapping[str, Any]) -> Row:
    status, checks = result.get("status"), result.get("checks", [])
    if result.get("unreachable") or result.get("timedout"):
        status, checks = "unreachable", [failed_check("connection", result)]
    elif result.get("failed"):
        status, checks = "failed", [failed_check("module", result)]
    elif status == install.get("state"):  # a removal that the inventory asks for needs no fix
        checks = [{**check, "ok": True, "fix": ""} if check["name"] == "installed" else check for check in checks]
    return {
        "host": host,
        "user": result.get("user", install.get("user")),
        "agent": install["agent"],
        "profile": result.get("profile", install.get("profile")) or None,
        "status": status,
        "wanted_state": install.get("state", "present"),
        "flags": list(result.get("flags", ())),
        "flag_reasons": dict(result.get("flag_reasons", {})),
        "versions": result.get("versions", NO_VERSIONS),
        "policy": result.get("policy", {}),
        "checks": checks,
        "skipped_checks": result.get("skipped_checks", []),
        "sessions": result.get("sessions", []),
        "elected": (result.get("elected") or {}).get("session_id"),
        "teams": result.get("teams", {}),
        "use": result.get("use"),
        **({"optional": True} if status == "unreachable" and install.get("optional") else {}),
    }


def _flag_unlisted(row: Row, rows: list[Row], results: list[tuple[Mapping[str, str], Mapping[str, Any]]]) -> None:
    """Nothing runs as an account that the inventory does not name, so its install is told of in a row of its host."""

    def is_listed(found: Mapping[str, Any]) -> bool:
        return any(
            one["agent"] == found["agent"] and all(one[key] in (None, found[key]) for key in ("user", "profile"))
            for one in rows
        )

    found = {(one["user"], agent_of(one)): one for _install, result in results for one in result.get("installs") or ()}
    if unlisted := {name: dict(one) for name, one in sorted(found.items()) if not is_listed(one)}:
        row["unlisted"] = list(unlisted.values())
        names = ", ".join(f"{agent} for {user}" for user, agent in unlisted)
        set_flag(row, "unlisted", f"Installed, but not in the inventory: {names}.")
    for install, result in results:
        if "agent" not in install and "installs" not in result:
            reason = f"root could not look for unlisted installs: {task_failure(result)}"
        elif result.get("installs", ()) is None:
            reason = "the homes were too slow to be searched for unlisted installs"
        else:
            continue
        row["skipped_checks"] = [*row["skipped_checks"], {"name": "accounts", "reason": reason}]
        return
