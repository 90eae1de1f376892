"""Where a project was left: its last sessions, of any agent, and its newest facts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ..store.entries import FACT, TURN, Entry, Hit, Origin, Scope
from ..store.recollections import SESSION, START, Recollection, Shown
from ..store.tables import IN_THREAD, Tables
from ..store.visibility import Visibility
from .lines import about, as_line, length_of, room_in, size_of
from .prompt import recollection_of
from .sentences import Talk, condensed, sentences_in, start_of

LONGEST_DIGEST = 2000

_MOST_SESSIONS, _MOST_LOOKED_AT, _MOST_FACTS = 3, 12, 5
_LAST_TURNS, _TURNS_WITH_FILES = 3, 20
_ROOM_OF_FACTS, _LONGEST_FACT, _LEAST_ROOM = 500, 200, 260
_ROOM_OF_ALL_FACTS = 6000
_FEWEST_WORDS = 4  # of a request that stands by itself
_OPEN = re.compile(
    r"\b(?:still (?:to|open|need|miss|pending|outstanding|fail|left|ha(?:s|ve) to)|to-?do\b|remain(?:s|ing)\b|not yet"
    r"|left (?:to|for)|what(?:'s| is) left|next(?: steps?| up)?[*_]*[:,]|next steps?"
    r"|follow-?ups?[*_]*:|unfinished|blocked (?:on|by)"
    r"|open (?:items?|questions?|points?)|ha(?:ve|s)(?:n't| not) (?:yet|been|started|done))|\[ \]",
    re.IGNORECASE,
)
_NOTHING_OPEN = re.compile(r"\b(?:nothing|none|no)\b[\w ]{0,24}\b(?:left|remain|to-?do|open|follow)", re.IGNORECASE)
_LISTED = re.compile(r"[-*\u2022] |\d+[.)] ")


def digest(tables: Tables, scope: Scope, shown: Shown, length: int) -> list[Recollection]:
    """Nothing in a project with no past."""
    visibility, room = Visibility(tables, scope), room_in(START, min(length, LONGEST_DIGEST))
    sessions = list(islice(_last_sessions(tables, scope, visibility), _MOST_SESSIONS))
    facts: list[Recollection] = []
    for fact in islice(_facts_of_the_project(tables, scope, visibility), _MOST_FACTS):
        one = recollection_of(Hit(fact, 0, False, start_of(fact.text, _LONGEST_FACT), ""), "it is a new fact here")
        is_whole = len(fact.text) <= _LONGEST_FACT  # or a prompt may still get the rest
        if f'"{fact.id}"' not in shown.lines and size_of([*facts, one]) <= (_ROOM_OF_FACTS if sessions else room):
            facts.append(one if is_whole else one._replace(kind=SESSION))
    given: list[Recollection] = []
    for rank, turns in enumerate(sessions):
        left = room - size_of([*given, *facts]) - 1
        # The last session matters most.
        share = left if rank == len(sessions) - 1 or left < 3 * _LEAST_ROOM else left * 3 // 5
        if f'"{turns[-1].id}"' not in shown.lines and share >= _LEAST_ROOM:
            given += _session(turns, share)
    return [*given, *facts]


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
        turns = tables.where(
            f"number IN ({numbers}) ORDER BY date DESC, number DESC LIMIT ?", number, _TURNS_WITH_FILES
        )
        if shown := [turn for turn in turns if visibility.shows(turn) and not scope.has_in_context(turn)]:
            yield shown[::-1]


def _facts_of_the_project(tables: Tables, scope: Scope, visibility: Visibility) -> Iterator[Entry]:
    projects = _names_of_the_project(tables, scope)
    condition = f"kind = ? AND project IN ({', '.join('?' * len(projects))}) ORDER BY date DESC, number DESC"
    return filter(visibility.shows, tables.where(condition, FACT, *projects))


def _names_of_the_project(tables: Tables, scope: Scope) -> list[str]:
    names = (name for (name,) in tables.execute("SELECT DISTINCT project FROM threads WHERE project != ''"))
    return [name for name in names if not scope.is_foreign(Origin(name))]


def _session(turns: Sequence[Entry], room: int) -> list[Recollection]:
    """ "Thanks" is no request, so the account starts at the last one that is."""
    recent = turns[-_LAST_TURNS:]
    first = max((n for n, turn in enumerate(recent) if len(turn.text.split()) >= _FEWEST_WORDS), default=0)
    last, ending = turns[-1], [turn._replace(text="") for turn in recent[first:]]
    open_points = next(filter(None, map(_open_in, reversed(ending))), [])
    files = dict.fromkeys(step["changed"] for turn in reversed(turns) for step in turn.steps if "changed" in step)
    item = {
        **about(last),
        "by": last.origin.agent,
        "branch": last.details.get("work", {}).get("branch", "")[:60],
        "last_request": start_of(recent[first].text, room // 5),
        "ended": " ",
        "open": _fitting([*_unfinished(last), *open_points], room * 2 // 5),
        "files": _fitting(list(files), room // 5),
    }
    for_ending = room - len(as_line(item))
    while True:
        (talk,) = condensed([Talk(ending)], for_ending, open_points.__contains__)
        line = as_line({**item, "ended": " ".join(turn["agent"] for turn in talk)})
        if length_of(line) <= room or not talk:
            return [Recollection(SESSION, line, "it is one of the last sessions here", turns)] * (
                length_of(line) <= room
            )
        for_ending -= length_of(line) - room + 20


def _open_in(turn: Entry) -> list[str]:
    """The sentences that say so, each with the list that follows it."""
    points, is_listing = [], False
    for sentence in sentences_in(turn.reply):
        is_open = bool(_OPEN.search(sentence)) and not _NOTHING_OPEN.search(sentence)
        is_listing = is_open or (is_listing and bool(_LISTED.match(sentence)) and "[x]" not in sentence)
        points += [sentence] * is_listing
    return points


def _unfinished(turn: Entry) -> Iterator[str]:
    if failure := turn.details.get("failure"):
        yield "The last request was interrupted." if failure == "aborted" else "The last request ended in an error."
    for step in [step for step in turn.steps if "command" in step][-1:]:
        if step["exit"] and "error" in step:
            yield f"The last command failed: {step['command'][:80]}: {step['error'].splitlines()[0][:120]}"


def _fitting(texts: Sequence[str], room: int) -> list[str]:
    count = max(n for n in range(len(texts) + 1) if sum(len(text) + 3 for text in texts[:n]) <= room or not n)
    kept = list(texts[:count]) or [start_of(text, room) for text in texts[:1]]
    return kept + [f"and {len(texts) - len(kept)} more"] * (len(kept) < len(texts))
