"""What the variables want on a host, and what its health found there."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ._agents import AGENTS
from ._report import rows
from ._variables import Variables


def roles(variables: Variables) -> list[str]:
    """Those that a rollout runs, in order."""
    adapters = [f"{agent}_adapter" for agent in variables.agents()]
    return ["dkg_node", *adapters] if variables.get("__dkg_is_site") else adapters


def agent_users(variables: Variables) -> list[str]:
    return list(dict.fromkeys(user for agent in variables.agents() for user in variables.users(f"{agent}_adapter")))


def installs(variables: Variables) -> list[dict[str, str]]:
    """Each agent, account and profile. One without a user is of the account that the task runs as."""
    found = []
    for agent in variables.agents():
        role = f"{agent}_adapter"
        variables = variables.with_defaults(role)
        accounts = [{"user": user} for user in variables.users(role)] or [{}]
        profiles = [{"profile": name} for name in variables.profiles(role)] if AGENTS[agent].has_profiles else [{}]
        common = {"agent": agent, "state": variables.get(f"{role}_state") or "present"}
        found += [{**common, **account, **profile} for account in accounts for profile in profiles]
    # An account cannot see into the others' homes, so root looks for installs that are not listed.
    if any("user" in one for one in found) and boolean(variables.get("dkg_report_search_as_root", True)):
        found.append({"user": "root"})
    return found


def health_arguments(variables: Variables, agent: str = "", state: str = "", **install: str) -> dict[str, Any]:
    if not agent:
        return {}
    variables = variables.with_defaults(f"{agent}_adapter")
    if "user" in install:
        variables = variables.as_account(install["user"])
    options = {name: variables.get(f"{agent}_adapter_{name}") for name in AGENTS[agent].health_options}
    trial = {"load_release": True} if AGENTS[agent].can_load and variables.get("__dkg_is_gate") else {}
    return {**install, **options, **trial}


def is_online(variables: Variables) -> bool:
    return not rows.is_offline(_rows(variables))


def missing_agents(variables: Variables) -> list[str]:
    skipped = (check for row in _rows(variables) for check in row["skipped_checks"])
    return list(dict.fromkeys(check["reason"] for check in skipped if check["name"] == "agent"))


def _rows(variables: Variables) -> list[rows.Row]:
    host = variables.raw["inventory_hostname"]
    return rows.rows_of(host, {**variables.raw["hostvars"].raw_get(host), "dkg_agents": variables.agents()})
