"""dkg_teams, checked, and the hosts and accounts that it stands for."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ansible.inventory.manager import split_host_pattern

from ...module_utils._shared.errors import DkgError
from ...module_utils._team.wanted import check_days, check_graph_id
from .._from_text import as_dict, as_list, is_set
from .._variables import Variables

_KEYS = ("graph", "curator", "members", "expiry_days", "moved_from", "grace_days")
_GRACE_DAYS = 7


class Team(NamedTuple):
    graph: str
    curator: str
    members: str  # a host pattern
    expiry_days: int = 0
    moved_from: str | None = None
    grace_days: int = _GRACE_DAYS

    def hosts(self, variables: Variables) -> list[str]:
        """The curator first. --limit plays no part: a host outside it has not left."""
        return list(dict.fromkeys([self.curator, *(variables.matching(self.members) if self.members else ())]))


def team_graphs(variables: Variables) -> list[str] | None:
    """Those of this host's teams."""
    host = variables.raw.get("inventory_hostname")
    return [team.graph for team in _parsed(variables.get("dkg_teams")) if host in team.hosts(variables)] or None


def teams_in(variables: Variables) -> list[Team]:
    """Groups may each set a dkg_teams of their own, so no one host speaks for all."""
    seen: list[object] = []
    found = _parsed(variables.get("dkg_teams"))
    for host in variables.get("groups")["all"]:
        own = variables.of_host(host)
        if (raw := own.raw.get("dkg_teams")) and raw not in seen:
            seen.append(raw)
            found += _parsed(own.get("dkg_teams"))
    teams = list(dict.fromkeys(found))
    graphs = [team.graph for team in teams]
    for team in teams:
        if graphs.count(team.graph) > 1:
            raise DkgError(f"dkg_teams has {team.graph} twice, in different ways. Keep one.")
        if team.moved_from in graphs:
            raise DkgError(f"dkg_teams moves {team.graph} from {team.moved_from}, which it also lists. Take that out.")
        _check_hosts(variables, team)
    return teams


def accounts_of(variables: Variables) -> list[str | None]:
    """Those that have a node. None is the account that the task runs as."""
    of_agents = (user for agent in variables.agents() for user in variables.users(f"{agent}_adapter"))
    return [*dict.fromkeys(variables.users("dkg_node") or of_agents)] or [None]


def node_options(variables: Variables, module: str, user: str | None) -> dict[str, Any]:
    """Where the account's node is, by the variables that the roles go by."""
    variables = variables.as_account(user) if user else variables
    names = ["dkg_node_dkg_home", *(f"{agent}_adapter_dkg_home" for agent in variables.agents())]
    homes = (*map(variables.get, names), variables.policy.get("dkg_home"))
    options = {"user": user, "dkg_home": next(filter(is_set, homes), None)}
    if module == "dkg_context_graph":
        options |= {"bin_dirs": variables.get_list("dkg_node_bin_dirs"), "timeout": variables.get("dkg_node_timeout")}
    return options


def _parsed(given: object) -> list[Team]:
    if isinstance(given, Mapping):
        raise DkgError("dkg_teams must be a list, such as [{graph: acme-web, curator: laptop-1, members: web}].")
    return [_team(as_dict(entry, "Each team in dkg_teams")) for entry in as_list(given, "dkg_teams")]


def _team(entry: Mapping[str, Any]) -> Team:
    graph, curator, members, _expiry, moved_from, _grace = map(entry.get, _KEYS)
    check_graph_id(graph, "A graph in dkg_teams")
    where = f"{graph} in dkg_teams"
    if unknown := [str(key) for key in entry if key not in _KEYS]:
        raise DkgError(f"{where} has the key {unknown[0]}. A team's keys are {', '.join(_KEYS)}.")
    if not (isinstance(curator, str) and curator):
        raise DkgError(f"{where} needs a curator: the name of one host.")
    if not (isinstance(members, list) or (isinstance(members, str) and members.strip())):
        raise DkgError(f"{where} needs members: a host pattern, or [] for none.")
    if is_set(moved_from):
        check_graph_id(moved_from, f"moved_from of {where}")
    pattern = members if isinstance(members, str) else ",".join(map(str, members))
    expiry, grace = _days(entry, "expiry_days", 0, where), _days(entry, "grace_days", _GRACE_DAYS, where)
    return Team(str(graph), curator, pattern, expiry, moved_from or None, grace)


def _days(entry: Mapping[str, Any], key: str, default: int, where: str) -> int:
    days = entry[key] if is_set(entry.get(key)) else default
    with suppress(ValueError):
        days = int(days) if isinstance(days, str) else days
    check_days(days, f"{key} of {where}")
    return int(days)


def _check_hosts(variables: Variables, team: Team) -> None:
    """A slip in a pattern must not pass for people who have left."""
    if variables.matching(team.curator) != [team.curator]:
        raise DkgError(
            f"The curator of {team.graph} in dkg_teams is {team.curator}, which is no host of the inventory."
        )
    groups = variables.get("groups")
    for part in split_host_pattern(team.members):
        name = part.lstrip("&")
        if not (part.startswith("!") or name in groups or variables.matching(name)):
            raise DkgError(
                f"No host or group of the inventory matches {name}, in the members of {team.graph}, so nothing was "
                "done. Correct dkg_teams."
            )
