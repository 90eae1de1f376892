"""The steps of a run, and the module runs that each takes. A team that is up to date needs only the first three."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ...module_utils._shared.team_graphs import EVERYBODY
from .progress import NODE_DOWN, Json, Progress
from .roster import Roster


def _call(node: str, **arguments: Any) -> Json:
    return {"node": node, "module": "dkg_context_graph", "arguments": arguments}


def _rosters(progress: Progress) -> Iterator[Roster]:
    """Without its curator, a team stays as it is."""
    for team, curator, others in progress.each_team():
        if curator in progress.read and progress.can_work(curator, team.graph):
            yield Roster(progress, team, curator, others)


def _settings(progress: Progress) -> dict[str, Json]:
    """What a node has once for all its teams. Of several expiries the longest holds."""
    if progress.leavers is not None:
        return {}
    peers: dict[str, list[str]] = {}
    days: dict[str, list[int]] = {}
    undecided: set[str] = set()
    for team, curator, others in progress.each_team():
        if curator in progress.read:
            for node, own in Roster(progress, team, curator, others).peers().items():
                peers[node] = list(dict.fromkeys([*peers.get(node, ()), *own]))
        else:
            undecided.update(others)
        for node in (curator, *others):
            days.setdefault(node, []).append(team.expiry_days)
    return {
        node: {
            "peers": None if node in undecided else own,
            "expiry_days": max(days.get(node, ()), key=lambda count: (count == 0, count), default=None),
        }
        for node, own in peers.items()
    }


def _member_calls(roster: Roster, *, admitted_only: bool) -> Iterator[Json]:
    progress, graph = roster.progress, roster.team.graph
    listed = [{**one, "multiaddr": None} for one in progress.curated[graph]["members"]]
    names = {one["name"] for one in listed}
    if not admitted_only:
        names.update(one["name"] for one in roster.wanted)
    for node in roster.others:
        if node in names and progress.can_work(node, graph):
            yield _call(node, graph=graph, curator=roster.member(roster.curator), members=listed)


def _read(progress: Progress) -> Iterator[Json]:
    teams = list(progress.each_team())
    for node in progress.nodes:
        own = [team for team, curator, _others in teams if curator == node]
        if node not in progress.away and (own or progress.leavers is None or node in progress.leavers):
            left = [team.moved_from for team in own if team.moved_from]
            yield {
                "node": node,
                "module": "_team_info",
                "arguments": {"curated": [t.graph for t in own], "left": left},
            }


def _curate(progress: Progress) -> Iterator[Json]:
    settings = _settings(progress)
    for roster in _rosters(progress):
        if progress.leavers is None or roster.wanted:  # an offboarding creates no graph
            own = settings.get(roster.curator, {})
            yield _call(roster.curator, graph=roster.team.graph, members=roster.wanted, _will_ask=True, **own)


def _join(progress: Progress) -> Iterator[Json]:
    settings, is_offboarding = _settings(progress), progress.leavers is not None
    for roster in _rosters(progress):
        if not is_offboarding or progress.curated.get(roster.team.graph, {}).get("removed"):
            for call in _member_calls(roster, admitted_only=False):
                # Taken out, so that a node that is in two teams is told only once.
                yield _call(call["node"], **call["arguments"], **settings.pop(call["node"], {}))
    curators = {curator for _team, curator, _others in progress.each_team()}
    for node in progress.leavers or ():
        if node not in curators and (node in progress.read or progress.away.get(node) == NODE_DOWN):
            yield from (_call(node, graph=team["graph"], state="absent", peers=[]) for team in progress.teams)


def _admit(progress: Progress) -> Iterator[Json]:
    for roster in _rosters(progress):
        if roster.team.graph in progress.waiting:
            yield _call(roster.curator, graph=roster.team.graph, members=roster.wanted)


def _refresh(progress: Progress) -> Iterator[Json]:
    for roster in _rosters(progress):
        if roster.team.graph in progress.waiting:
            yield from _member_calls(roster, admitted_only=True)


def _move(progress: Progress) -> Iterator[Json]:
    for roster in _rosters(progress):
        if (old := roster.team.moved_from) and progress.leavers is None:
            yield _call(
                roster.curator, graph=roster.team.graph, members=roster.wanted, moved_from=old, adopt=[EVERYBODY]
            )
            for call in _member_calls(roster, admitted_only=True):
                yield _call(call["node"], **call["arguments"], moved_from=old)


# Each title ends the name of a task: "Have the nodes ...".
STEPS: list[tuple[str, Callable[[Progress], Iterator[Json]]]] = [
    ("say who they are", _read),
    ("that curate bring their graphs up to date", _curate),
    ("join, or check that they have", _join),
    ("that curate admit the newcomers", _admit),
    ("learn of the newcomers", _refresh),
    ("carry their facts to the fresh graph", _move),
]


def next_step(progress: Progress) -> tuple[str, dict[str, list[Json]]]:
    """The title and each host's calls of the next step that has any. No calls means that the run is over."""
    calls: dict[str, list[Json]] = {}
    title = ""
    while not calls and progress.step < len(STEPS):
        title, make_calls = STEPS[progress.step]
        progress.step += 1
        for call in make_calls(progress):
            node = progress.nodes[call["node"]]
            label = " ".join(filter(None, (node["user"], call["arguments"].get("graph")))) or "node"
            calls.setdefault(node["host"], []).append({**call, "user": node["user"], "label": label})
    return title, calls
