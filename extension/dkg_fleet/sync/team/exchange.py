"""Bringing the store and a team's graph in line: what the others have said comes in, and what we have goes out."""

from __future__ import annotations

from functools import partial

from ...settings import Settings
from ...shared.client import Node
from ...shared.environment import SHARING
from ...shared.errors import DkgError
from ...store.database import Store, store_of
from ...store.entries import TEAM_FACT
from ...store.notes import TEAM_STANDING, TEAM_UNSENT
from ...store.places import team_place
from ...store.tables import Tables
from ...tools import guards
from ..mirror import catch_up
from .attribution import OWN
from .graph import TeamGraph
from .source import TeamSource, entry_of
from .statements import Author, Statement

OUT, BEHIND = "out", "behind"
NOT_SENT = Author("unsent", "")
"""Of a fact that was shared while the node, which knows our peer id, was down."""

_SECONDS_FOR_ANOTHER = 90


def trouble_in(team: str, standing: str) -> str:
    if standing == OUT:
        return f"This machine is no longer in the team {team}. It keeps the facts that it has, and shares no more."
    return f"The team {team} has moved, and this machine follows with the operator's next run. Shares wait until then."


def take_in(store: Store, node: Node, team: str, *, thorough: bool = False) -> TeamGraph:
    """Those who are out can read and write a graph that the team has left, so it is not used any more."""
    graph = TeamGraph(node, team).require_private()
    leavers = graph.leavers()
    standing = None if leavers is None else OUT if node.agent_address.lower() in leavers else BEHIND
    store.update_note(TEAM_STANDING + team, standing)
    if standing:
        raise DkgError(trouble_in(team, standing), 409)
    catch_up(store, node, TeamSource(graph), thorough=thorough)
    return graph


def send(settings: Settings, graph: TeamGraph) -> None:
    """Whatever of ours the store has and the graph lacks. So each is sent once, also if an answer was lost."""
    store, team, author = store_of(settings.account), graph.team, graph.own_author
    if not store.read(lambda tables: tables.note(TEAM_UNSENT + team)):
        return
    with store.files.lock("team", _SECONDS_FOR_ANOTHER):
        mark, facts, withdrawn = store.write(partial(_own_facts, team, author))
        there = graph.read(author.peer_id)
        known, gone = {each.key for each in there}, {each.key for each in there if each.is_withdrawal}
        lacking = [fact for fact in facts if fact.key not in known]
        is_closed = bool(lacking and guards.refusal(SHARING, settings, team))
        graph.share([*(fact.withdrawal() for fact in withdrawn if fact.key not in gone), *lacking * (not is_closed)])
        if not is_closed:
            store.write(partial(_note_sent, TEAM_UNSENT + team, mark))


def synchronize(settings: Settings, node: Node, team: str, *, thorough: bool) -> None:
    send(settings, take_in(store_of(settings.account), node, team, thorough=thorough))


def _own_facts(team: str, author: Author, tables: Tables) -> tuple[object, list[Statement], list[Statement]]:
    """Those in force and those withdrawn. One that lacks its author gets it."""
    place, facts, withdrawn = team_place(team), list[Statement](), list[Statement]()
    ids = {name for (name,) in tables.execute("SELECT id FROM withdrawals WHERE place = ?", (place,))}
    for entry in list(tables.where("kind = ? AND place = ? AND session = ? ORDER BY date", TEAM_FACT, place, OWN)):
        fact = Statement.stored_under(entry.subject, entry.text)
        if fact.author == NOT_SENT:
            fact = Statement.fact(author, fact.text, fact.ms)
            tables.delete(place, entry.id)
            tables.put(entry_of(fact, team, is_own=True))
        if fact.author.peer_id == author.peer_id:
            (withdrawn if fact.id in ids else facts).append(fact)
    return tables.note(TEAM_UNSENT + team), facts, withdrawn


def _note_sent(name: str, mark: object, tables: Tables) -> None:
    """Unless more has come meanwhile."""
    if tables.note(name) == mark:
        tables.delete_note(name)
