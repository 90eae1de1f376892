"""Which teams, hosts and accounts a run is about. `__dkg_team_mode` is team, site or offboard."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...module_utils._shared.errors import DkgError
from .. import _plays
from .._variables import Variables
from .inventory import accounts_of, teams_in
from .progress import OFFLINE, Json, Progress, node_name

_HOST_NAME = re.compile(r"[\w.:-]+", re.ASCII)


def play_hosts(variables: Variables) -> str:
    """`hosts` of the play. An offboarding also needs the leaver's curators and teammates, whatever dkg_hosts is."""
    mode = variables.get("__dkg_team_mode")
    if mode == "offboard":
        return "all" if _plays.required_hosts(variables) != "!all" else "!all"
    return _plays.hosts(variables) if mode else "!all"


def begin(variables: Variables) -> Progress:
    mode, teams = variables.get("__dkg_team_mode"), teams_in(variables)
    if mode == "team" and not teams:
        raise DkgError("dkg_teams is empty. Give a list such as [{graph: acme-web, curator: laptop-1, members: web}].")
    progress, playing = (
        Progress([], {}, {}, inventory=list(variables.get("groups")["all"])),
        set(variables.raw["ansible_play_batch"]),
    )
    is_halted = mode == "site" and teams and any(_gate(variables, host).get("halted") for host in playing)

    def nodes_on(host: str, users: Sequence[str | None] = ()) -> list[str]:
        own = variables.of_host(host)
        address = own.get("dkg_team_address") or None
        if address is not None and not _HOST_NAME.fullmatch(str(address)):
            raise DkgError(f"dkg_team_address of {host} is {address!r}. Give a host name or an IP address.")
        nodes = {node_name(host, user): user for user in users or accounts_of(own)}
        progress.nodes.update({name: {"host": host, "user": user, "address": address} for name, user in nodes.items()})
        if host not in playing or is_halted:
            progress.away.update(dict.fromkeys(nodes, "the rollout halted" if is_halted else "not in this run"))
        elif mode == "site" and (verdict := _gate(variables, host).get("verdicts", {}).get(host)) != "passed":
            progress.away.update(dict.fromkeys(nodes, "failed its gate" if verdict == "failed" else OFFLINE))
        return list(nodes)

    for team in teams:
        hosts = team.hosts(variables)
        if not playing.isdisjoint(hosts) or mode == "offboard":
            progress.teams.append({**team._asdict(), "nodes": [node for host in hosts for node in nodes_on(host)]})
    if mode == "offboard" and teams:
        progress.leavers = []
        for host in filter(playing.__contains__, variables.matching(_plays.hosts(variables))):
            progress.leavers += nodes_on(host, variables.of_host(host).get_list("dkg_offboard_users"))
    return progress


def _gate(variables: Variables, host: str) -> Json:
    return dict(variables.raw["hostvars"].raw_get(host).get("__dkg_gate") or {})
