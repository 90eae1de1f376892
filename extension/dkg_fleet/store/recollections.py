"""What the models were given: so that nothing is shown twice, and the developer can see what was.

Each recollection hangs on an anchor, which stands for a session or for one of its prompts. It is in the model's context
for as long as that is. It repeats stored words, so it is deleted with any of the entries that it came from.
One whose `why` is NULL was not given under its anchor, but came with a fork.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..shared.config import DAY_SECONDS
from ..shared.text import well_formed
from .entries import KNOWLEDGE, Entry, stamp
from .tables import Tables, listed

START, PROMPT, FAILURE = OCCASIONS = ("start", "prompt", "failure")
EXCHANGE, GLIMPSE, SESSION, FIX = "exchange", "glimpse", "session", "fix"
"""The kinds of a recollection, besides those of an entry. A glimpse is of an exchange that may bear on the prompt."""
_IN_PART = (GLIMPSE, SESSION)

KEPT_DAYS = 30
COMPACTED = "compacted "
INHERITED = "SELECT entry FROM recollections JOIN sources ON recollection = number WHERE anchor = ? AND why IS NULL"
"""The keys of the entries that came with a fork."""

_BETWEEN = "anchor = ? AND moment BETWEEN ? AND ?"


class Recollection(NamedTuple):
    kind: str
    line: str
    """As the model gets it."""
    why: str
    sources: Sequence[Entry]


class Given(NamedTuple):
    """A recollection, as it was noted."""

    moment: float
    agent: str
    project: str
    occasion: str
    kind: str
    why: str
    line: str
    sources: list[str]
    """Their ids."""


class Shown(NamedTuple):
    """What is in a model's context."""

    ids: frozenset[str] = frozenset()
    """Of the entries that it was given, but for those of which it has only a few sentences."""
    lines: str = ""

    def has_item(self, entry_id: str) -> bool:
        """Whether a line stands for that entry, which may have only a part of it."""
        return _start_of_line(entry_id) in self.lines

    def plus(self, given: Sequence[Recollection]) -> Shown:
        ids = (entry.id for one in given if one.kind not in _IN_PART for entry in one.sources)
        return Shown(self.ids.union(ids), "\n".join([self.lines, *(one.line for one in given)]))


def anchor_of(agent: str, session_id: str, sub_agent: str = "") -> str:
    """For any agent but Prime Agent, whose anchors are prompts."""
    return well_formed(f"{agent} {session_id} {sub_agent}")


def shown_under(tables: Tables, anchor: str, other: str = "") -> Shown:
    query = "SELECT id FROM recollections AS one JOIN sources ON recollection = one.number JOIN entries ON key = entry"
    ids = tables.execute(f"{query} WHERE anchor IN (?, ?) AND one.kind NOT IN (?, ?)", (anchor, other, *_IN_PART))
    lines = tables.execute("SELECT line FROM recollections WHERE anchor IN (?, ?)", (anchor, other))
    return Shown(frozenset(one for (one,) in ids), "\n".join(line for (line,) in lines))


def given_under(tables: Tables, anchor: str) -> Iterator[tuple[str, Recollection]]:
    """Each with its occasion, in the order in which they were given."""
    query = "SELECT number, occasion, kind, line, why FROM recollections WHERE anchor = ? ORDER BY number"
    for number, occasion, kind, line, why in tables.execute(query, (anchor,)).fetchall():
        sources = tables.where("key IN (SELECT entry FROM sources WHERE recollection = ?)", number)
        yield occasion, Recollection(kind, line, why, list(sources))


def note_given(
    tables: Tables, anchor: str, agent: str, project: str, occasion: str, given: Sequence[Recollection]
) -> None:
    """One whose source has been removed since it was read is left out."""
    now, project = time.time(), well_formed(project)
    for one in given:
        keys = {source.key for source in one.sources}
        if tables.shown_keys(keys) == keys:
            _insert(tables, (anchor, now, agent, project, occasion, one.kind, well_formed(one.why), one.line), keys)
    # A fix counts as one, also where a prompt brought it. Pinned conventions are no digest.
    counting = (one for one in given if (occasion, one.kind) != (START, KNOWLEDGE))
    for use in {FAILURE if one.kind == FIX else occasion for one in counting}:
        add = "ON CONFLICT (day, agent, project, occasion) DO UPDATE SET times = times + 1"
        tables.execute(f"INSERT INTO uses VALUES (?, ?, ?, ?, 1) {add}", (stamp(now)[:10], agent, project, use))


def copy_given(tables: Tables, source: str, anchor: str, until: float) -> None:
    query = f"SELECT number, moment, agent, project, occasion, kind, NULL, line FROM recollections WHERE {_BETWEEN}"
    for number, *row in tables.execute(query, (source, 0, until)).fetchall():
        keys = tables.execute("SELECT entry FROM sources WHERE recollection = ?", (number,))
        _insert(tables, (anchor, *row), [key for (key,) in keys])


def note_in_context(tables: Tables, anchor: str, agent: str, turns: Iterable[Entry]) -> None:
    """As if each had been given when it was asked. Its line is its id alone."""
    for one in turns:
        line = _start_of_line(one.id) + "}"
        _insert(tables, (anchor, one.seconds, agent, "", PROMPT, EXCHANGE, None, line), [one.key])


def release(tables: Tables, anchor: str, *, was_compacted: bool) -> None:
    tables.execute("UPDATE recollections SET anchor = NULL WHERE anchor = ?", (anchor,))
    if was_compacted:
        tables.set_note(COMPACTED + anchor, stamp(time.time()))


def has_any_between(tables: Tables, anchor: str, since: float, until: float) -> bool:
    return bool(tables.execute(f"SELECT 1 FROM recollections WHERE {_BETWEEN}", (anchor, since, until)).fetchone())


def release_between(tables: Tables, anchor: str, since: float, until: float) -> None:
    tables.execute(f"UPDATE recollections SET anchor = NULL WHERE {_BETWEEN}", (anchor, since, until))


def release_start(tables: Tables, anchor: str) -> None:
    tables.execute("UPDATE recollections SET anchor = NULL WHERE anchor = ? AND occasion = ?", (anchor, START))


def compacted_at(tables: Tables, anchor: str) -> str:
    return str(tables.note(COMPACTED + anchor) or "")


def latest_given(tables: Tables) -> Iterator[Given]:
    """The newest occasion first, and its recollections in their order. A fact that was withdrawn is left out."""
    query = f"SELECT number, {', '.join(Given._fields[:-1])} FROM recollections WHERE why NOT NULL AND moment >= ?"
    ids = "SELECT id FROM sources JOIN entries ON key = entry WHERE recollection = ? AND (place, id) NOT IN withdrawals"
    for number, *row in tables.execute(f"{query} ORDER BY moment DESC, number", (expiry(),)):
        if sources := [one for (one,) in tables.execute(f"{ids} ORDER BY date", (number,))]:
            yield Given._make([*row, sources])


def given_before(tables: Tables, cutoff_of: Callable[[str], float]) -> list[int]:
    """The numbers of those that are older than their agent's cutoff."""
    rows = tables.execute("SELECT number, agent, moment FROM recollections")
    return [number for number, agent, moment in rows if moment < cutoff_of(agent)]


def erase_recollections(tables: Tables, cutoff_of: Callable[[str], float]) -> None:
    """That of a convention or a team's fact would outlive an erase, with its project and words of its prompt."""
    if numbers := given_before(tables, cutoff_of):
        _delete(tables, listed(numbers))
        tables.mark_thinned()


def expiry() -> float:
    return time.time() - KEPT_DAYS * DAY_SECONDS


def expire_recollections(tables: Tables) -> None:
    _delete(tables, f"SELECT number FROM recollections WHERE moment < {expiry()}")
    tables.delete_notes(COMPACTED, expiry())


def _start_of_line(entry_id: str) -> str:
    return f'{{"id":"{entry_id}"'


def _insert(tables: Tables, row: Sequence[object], sources: Iterable[int]) -> None:
    number = tables.execute("INSERT INTO recollections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    tables.execute_many("INSERT INTO sources VALUES (?, ?)", ((number, key) for key in sources))


def _delete(tables: Tables, numbers: str) -> None:
    tables.execute(f"DELETE FROM sources WHERE recollection IN ({numbers})")
    tables.execute(f"DELETE FROM recollections WHERE number IN ({numbers})")
