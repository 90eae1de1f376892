"""Turns by their terms alone, which tells where an exchange begins and ends without reading a text."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cached_property

from ..entries import Entry
from ..tables import POSITION_BITS, Tables, listed

OPENS, SURELY_OPENS = 0.0, 4.0
"""A turn's `opening` is the log-odds that it changes the subject. Above OPENS, it begins an exchange."""

_REACH = 7  # turns on each side, where an exchange is very long
_FEWEST_TERMS = 25  # that count as a span's length: the weights were fitted to few that are shorter

Row = tuple[int, float, str, str, int, str]
"""A turn's number, its opening, the most telling terms of its prompt and of its answer, and its signs of revision."""


class Span:
    """The outline of an exchange."""

    def __init__(self, rows: list[Row], nearby: Sequence[int] = ()) -> None:
        self._rows = rows
        self.nearby = nearby
        """The turns of its session that are within reach, its own among them."""
        self.numbers: tuple[int, ...]
        self._asked: Sequence[str]
        self.numbers, self.openings, self._asked, answered, self._revising, self._units = zip(*rows)
        self.opening: float = self.openings[0]
        self.session = self.numbers[0] >> POSITION_BITS
        self.terms = Counter(" ".join(map(" ".join, zip(self._asked, answered))).split())
        """How many of its turns have each."""
        self.log_length = math.log(1 + max(_FEWEST_TERMS, len(self.terms)))

    @cached_property
    def first_asked(self) -> set[str]:
        return set(self._asked[0].split())

    @cached_property
    def asked(self) -> set[str]:
        return set(" ".join(self._asked).split())

    @cached_property
    def revising(self) -> float:
        """How much it sounds like a change of something earlier. Usually near 0."""
        return math.log(0.5 + sum(self._revising) / len(self._rows))

    @cached_property
    def units(self) -> set[str]:
        return set(" ".join(self._units).split())

    def asked_in(self, number: int) -> list[str]:
        return self._asked[self.numbers.index(number)].split()

    def runs_into(self, other: Span) -> bool:
        """Whether the two may be one exchange, and one that is not very long."""
        is_next = other.numbers[0] == self.numbers[-1] + 1
        return is_next and other.opening < SURELY_OPENS and other.numbers[-1] - self.numbers[0] <= _REACH

    def plus(self, other: Span) -> Span:
        return Span(self._rows + other._rows, self.nearby)

    def only(self, numbers: Container[int]) -> Span:
        rows = [row for number, row in zip(self.numbers, self._rows) if number in numbers]
        return self if rows == self._rows else Span(rows, self.nearby)


class Spans:
    """Each is read once, and no two share a turn."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._by_turn: dict[int, Span] = {}

    def around(self, number: int) -> Span:
        if number not in self._by_turn:
            rows = rows_between(self._tables, number - _REACH, number + _REACH)
            nearby, openings, *_rest = zip(*rows)
            starts = [one for one, opening in zip(nearby, openings) if opening > OPENS]
            first = max((one for one in starts if one <= number), default=0)
            end = min((one for one in starts if one > number), default=math.inf)
            own = [row for one, row in zip(nearby, rows) if first <= one < end and one not in self._by_turn]
            span = Span(own, nearby)
            self._by_turn |= dict.fromkeys(span.numbers, span)
        return self._by_turn[number]

    def between(self, first: int, last: int) -> list[Span]:
        numbers = self._tables.execute("SELECT number FROM subjects WHERE number BETWEEN ? AND ?", (first, last))
        return list(dict.fromkeys(self.around(number) for (number,) in numbers.fetchall()))

    def after(self, span: Span, others: Iterable[Span]) -> list[Span]:
        """Those that ended later, the last first. Numbers do not tell, since past sessions are imported at any time."""
        by_end = {one.numbers[-1]: one for one in (span, *others)}
        query = f"SELECT number FROM entries WHERE number IN ({listed(by_end)}) ORDER BY date DESC, number DESC"
        ordered = [by_end[end] for (end,) in self._tables.execute(query)]
        return ordered[: ordered.index(span)]


def rows_between(tables: Tables, first: int, last: int) -> list[Row]:
    """A session's numbers start far from those of any other, so a short range stays within one."""
    return tables.execute("SELECT * FROM subjects WHERE number BETWEEN ? AND ?", (first, last)).fetchall()


def exchange_around(tables: Tables, turn: Entry) -> list[Entry]:
    """From the last turn that surely opened a subject up to the next. Oldest first."""
    (number,) = tables.execute("SELECT number FROM entries WHERE key = ?", (turn.key,)).fetchone()
    start = number >> POSITION_BITS << POSITION_BITS
    end = start + (1 << POSITION_BITS)
    query = "SELECT number FROM subjects WHERE number BETWEEN ? AND ? AND opening >= ?"
    openings = [one for (one,) in tables.execute(query, (start, end, SURELY_OPENS))]
    first = max((one for one in openings if one <= number), default=start)
    end = min((one for one in openings if one > number), default=end)
    return list(tables.where("number >= ? AND number < ? ORDER BY date, number", first, end))
