"""Where a project was left: its last sessions, of any agent, and its newest facts."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import islice

from ..store.entries import FACT, TURN, Entry, Hit, Origin, Scope
from ..store.recollections import SESSION, START, Recollection, Shown
from ..store.tables import IN_THREAD, Tables
from ..store.visibility import Visibility
from .endings import Ending
from .lines import room_in, size_of
from .prompt import recollection_of
from .sentences import start_of

LONGEST_DIGEST = 2000

_MOST_SESSIONS, _MOST_LOOKED_AT, _MOST_FACTS = 3, 12, 5
_LAST_TURNS = 20
_ROOM_OF_FACTS, _LONGEST_FACT, _LEAST_ROOM = 500, 200, 260
_ROOM_OF_ALL_FACTS = 6000


def digest(tables: Tables, scope: Scope, shown: Shown, length: int, branch: str) -> list[Recollection]:
    """Nothing in a project with no past. What was shown keeps its room, so that no second digest brings the dregs."""
    visibility, room = Visibility(tables, scope), room_in(START, min(length, LONGEST_DIGEST))
    endings = _worth_giving(list(map(Ending, _last_sessions(tables, scope, visibility))), scope, branch)
    facts: list[Recollection] = []
    for fact in islice(_facts_of_the_project(tables, scope, visibility), _MOST_FACTS):
        one = recollection_of(Hit(fact, 0, False, start_of(fact.text, _LONGEST_FACT), ""), "it is a new fact here")
        is_whole = len(fact.text) <= _LONGEST_FACT  # or a prompt may still get the rest
        if size_of([*facts, one]) <= (_ROOM_OF_FACTS if endings else room):
            facts.append(one if is_whole else one._replace(kind=SESSION))
    given: list[Recollection] = []
    for rank, ending in enumerate(endings):
        left = room - size_of([*given, *facts]) - 1
        # The last session matters most.
        share = left if rank == len(endings) - 1 or left < 3 * _LEAST_ROOM else left * 3 // 5
        if share >= _LEAST_ROOM and (line := ending.line_within(share)):
            given.append(Recollection(SESSION, line, "it is one of the last sessions here", ending.turns))
    lines = (line for line in shown.lines.split("\n") if '"then_worked":' not in line)  # a fix has a turn's id
    told = Shown(lines="".join(lines))
    return [one for one in (*given, *facts) if not told.has_item(json.loads(one.line)["id"])]


def newest_facts(tables: Tables, scope: Scope, shown: Shown) -> list[Recollection]:
    """Those that hold everywhere too, for an agent that keeps them in its system prompt."""
    facts = (one for one in tables.where("kind = ? ORDER BY date DESC, number DESC", FACT) if scope.recalls(one))
    given: dict[str, Recollection] = {}
    room = _ROOM_OF_ALL_FACTS
    for fact in islice(facts, room // 50):  # no line is shorter
        one = recollection_of(Hit(fact, 0, scope.is_foreign(fact.origin), fact.text, ""), "it is a new fact")
        if fact.id not in shown.ids and fact.text not in given and len(one.line) < room:
            given[fact.text], room = one, room - len(one.line) - 1
    return list(given.values())


def _worth_giving(endings: Sequence[Ending], scope: Scope, branch: str) -> list[Ending]:
    """The session's own, the last, and the last work on its branch. Then work, before mere questions. Newest first."""
    endings = [one for one in endings if not one.is_small_talk]
    own = [one for one in endings if one.turn.session == scope.without_session]
    work = [one for one in endings if one.has_work]
    on_the_branch = [one for one in work if one.branch == branch]
    chosen = list(dict.fromkeys([*own, *endings[:1], *on_the_branch[:1], *work, *endings]))[:_MOST_SESSIONS]
    return sorted(chosen, key=endings.index)


def _last_sessions(tables: Tables, scope: Scope, visibility: Visibility) -> Iterator[list[Entry]]:
    """The last turns of each, oldest first."""
    last_date = f"(SELECT date FROM entries WHERE {IN_THREAD} ORDER BY entries.number DESC LIMIT 1)"
    query = f"SELECT {last_date}, number, agent, profile FROM threads WHERE kind = ? AND project = ?"
    threads = [
        (date, number)
        for project in _names_of_the_project(tables, scope)
        for date, number, *agent in tables.execute(query, (TURN, project))
        if date and scope.allows(Origin(project, *agent))
    ]
    for _date, number in sorted(threads, reverse=True)[:_MOST_LOOKED_AT]:
        numbers = f"SELECT entries.number FROM threads CROSS JOIN entries ON {IN_THREAD} WHERE threads.number = ?"
        turns = tables.where(f"number IN ({numbers}) ORDER BY date DESC, number DESC LIMIT ?", number, _LAST_TURNS)
        if shown := list(filter(visibility.offers, turns)):
            yield shown[::-1]


def _facts_of_the_project(tables: Tables, scope: Scope, visibility: Visibility) -> Iterator[Entry]:
    projects = _names_of_the_project(tables, scope)
    condition = f"kind = ? AND project IN ({', '.join('?' * len(projects))}) ORDER BY date DESC, number DESC"
    return filter(visibility.shows, tables.where(condition, FACT, *projects))


def _names_of_the_project(tables: Tables, scope: Scope) -> list[str]:
    names = (name for (name,) in tables.execute("SELECT DISTINCT project FROM threads WHERE project != ''"))
    return [name for name in names if not scope.is_foreign(Origin(name))]
