"""How a run has left each team, and what its operator has to know."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .inventory import Team
from .progress import Json, Progress
from .roster import Roster

_NAMES_SHOWN = 10


def results(progress: Progress) -> list[Json]:
    found = []
    for team, curator, others in progress.each_team():
        curated = progress.curated.get(team.graph)
        found.append(
            {
                "graph": team.graph,
                "curator": curator,
                "members": curated and [one["name"] for one in curated["members"]],
                "removed": curated and curated["removed"],
                "pending": _pending(progress, team, [curator, *others]),
            }
        )
    return found


def charge_leavers(progress: Progress) -> None:
    """An offboarding that leaves somebody in a team has failed."""
    for team, curator, others in progress.each_team():
        for node in progress.leavers or ():
            if node == curator:
                progress.fail(
                    node,
                    f"{node} curates {team.graph}, and cannot be removed from it. Give the team another curator and "
                    f"a new graph name, with moved_from: {team.graph}, and run dkg.fleet.site.",
                )
            elif node in others and not progress.can_work(curator, team.graph):
                why = progress.away.get(curator, "failed")
                progress.fail(node, f"{node} is still in {team.graph}: its curator is {curator} ({why}). Run again.")


def warnings(progress: Progress) -> Iterator[str]:
    yield from _twins(progress)
    for team, curator, others in progress.each_team():
        pending = _pending(progress, team, [curator, *others])
        if curator in pending and team.graph not in progress.curated:
            yield f"Nothing was changed in {team.graph}, which needs its curator: {curator} ({pending[curator]})."
            continue
        if pending:
            yield f"Pending in {team.graph} until a later run: {_some(f'{n} ({why})' for n, why in pending.items())}."
        if progress.leavers is not None:
            if staying := [node for node in others if node in progress.leavers]:
                yield f"Take {_some(staying)} out of the members of {team.graph}, or a later run would admit it again."
            continue
        for one in Roster(progress, team, curator, others).wanted:
            if since := one.get("missing_since"):
                yield (
                    f"{one['name']} has been missing from the inventory since {since[:10]}. It is removed from "
                    f"{team.graph} after {team.grace_days} days."
                )
        yield from _lagging_agents(progress, team, [curator, *others])


def _pending(progress: Progress, team: Team, nodes: list[str]) -> dict[str, str]:
    staying = (node for node in nodes if node not in (progress.leavers or ()))
    return {node: progress.away.get(node, "failed") for node in staying if not progress.can_work(node, team.graph)}


def _lagging_agents(progress: Progress, team: Team, nodes: list[str]) -> Iterator[str]:
    def where(graph: str, *, is_named: bool) -> list[str]:
        agents = ((node, progress.read[node]["agents"].values()) for node in nodes if node in progress.read)
        return [node for node, each in agents if any((graph in graphs) == is_named for graphs in each)]

    remedy = "Run dkg.fleet.site, or the agents' playbooks, unless you set team_graphs yourself."
    if team.moved_from and (lagging := where(team.moved_from, is_named=True)):
        yield f"The agents on {_some(lagging)} still share in {team.moved_from}, where a leaver can read. {remedy}"
    elif lagging := where(team.graph, is_named=False):
        yield f"The agents on {_some(lagging)} do not recall from {team.graph} yet. {remedy}"


def _twins(progress: Progress) -> Iterator[str]:
    by_address: dict[str, list[str]] = {}
    for node, read in progress.read.items():
        by_address.setdefault(read["address"], []).append(node)
    for nodes in by_address.values():
        if len(nodes) > 1:
            yield f"{_some(nodes)} have one and the same node identity, so only one of them can be in a team."


def _some(names: Iterable[str]) -> str:
    names = list(names)
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
