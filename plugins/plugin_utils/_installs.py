"""What the variables want on a host, and what its health found there."""

from __future__ import annotations

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._agents.table import AGENTS
from ..module_utils._shared.text import Json
from ._action import without_nulls
from ._from_text import as_dict, is_set
from ._report import rows
from ._variables import Variables


def agent_users(variables: Variables) -> list[str]:
    return list(dict.fromkeys(user for agent in variables.agents() for user in variables.users(f"{agent}_adapter")))


def uses_node(variables: Variables) -> bool:
    """Whether any agent does. No template is rendered for this, since one may need the results of the node's role."""

    def by(agent: str) -> bool:
        own, role = variables.for_agent(agent), f"{agent}_adapter"
        config = as_dict(own.get(f"{role}_config"), f"{role}_config")
        given = (config.get("use_node"), own.get(f"{role}_use_node"), own.policy_of(agent).get("use_node"))
        return bool(boolean(next(filter(is_set, given), True), strict=False))

    return any(map(by, variables.agents()))


def examinations(variables: Variables) -> list[Json]:
    """One for each account, with its agents and profiles. One without a user is the account that the task runs as."""
    accounts: dict[str | None, list[Json]] = {}
    for agent in variables.agents():
        role, own = f"{agent}_adapter", variables.for_agent(agent)
        profiles = [{"profile": name} for name in own.profiles(role)] if AGENTS[agent].has_profiles else [{}]
        for user in own.accounts(role):
            accounts.setdefault(user, []).extend(
                {"agent": agent, "state": own.state_of(agent), "optional": variables.is_optional(agent), **one}
                for one in profiles
            )
    found = [{"user": user, "installs": installs} for user, installs in accounts.items()]
    # An account cannot see into the others' homes, so root looks for installs that are not listed.
    if any(accounts) and boolean(variables.get("dkg_report_search_as_root", True)):
        found.append({"user": "root", "installs": []})
    return found


def health_arguments(variables: Variables, user: str | None, installs: list[Json]) -> Json:
    """For dkg_health."""
    variables = variables.as_account(user) if user else variables
    agents = [
        {**location_of(variables, one["agent"]), "profile": one.get("profile"), "only_if_installed": one["optional"]}
        for one in installs
    ]
    for one in agents:
        if "load_release" in AGENTS[one["name"]].health_options and variables.get("__dkg_is_gate"):
            one["load_release"] = True
    return {"user": user, "agents": list(map(without_nulls, agents))} if agents else {}


def location_of(variables: Variables, agent: str) -> Json:
    """Where the variables say that an agent is, as an item of `agents`. It names no profile."""
    own, options = variables.for_agent(agent), (key for key in AGENTS[agent].location if key != "profile")
    return {"name": agent, **{key: own.get(f"{agent}_adapter_{key}") for key in options}}


def is_online(variables: Variables) -> bool:
    return not rows.is_offline(_rows(variables))


def missing_agents(variables: Variables) -> list[str]:
    skipped = (check for row in _rows(variables) for check in row["skipped_checks"])
    return list(dict.fromkeys(check["reason"] for check in skipped if check["name"] == "agent"))


def _rows(variables: Variables) -> list[rows.Row]:
    host = variables.raw["inventory_hostname"]
    return rows.rows_of(host, {**variables.raw["hostvars"].raw_get(host), "dkg_agents": variables.agents()})
