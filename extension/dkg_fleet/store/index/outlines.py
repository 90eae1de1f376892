"""Turns by their terms alone, which tells where an exchange begins and ends without reading a text."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..entries import Entry
from ..tables import POSITION_BITS, Tables

GOES_ON, MAY_OPEN, OPENS = 0, 1, 9
"""How much doubt it casts on a turn's being on the subject of the one before."""


class Outline(NamedTuple):
    opening: int
    asked: frozenset[str]
    """The most telling terms of its prompt."""
    terms: frozenset[str]
    """Those, and the most telling of its answer."""
    doubt: int = 0
    """In a span, the openings between it and the last turn that was surely on the subject."""


Span = dict[int, Outline]


def terms_of(span: Span, *, only_asked: bool = False) -> set[str]:
    return set[str]().union(*(one.asked if only_asked else one.terms for one in span.values()))


def outlines_between(tables: Tables, first: int, last: int) -> Span:
    """A session's numbers start far from those of any other, so a short range stays within one."""
    rows = tables.execute("SELECT * FROM subjects WHERE number BETWEEN ? AND ?", (first, last))
    return {
        number: Outline(opening, frozenset(asked.split()), frozenset(f"{asked} {answered}".split()))
        for number, opening, asked, answered in rows
    }


class Reach(NamedTuple):
    """How far a span goes on one side of its turn."""

    turns: int
    doubt: int


def span_around(tables: Tables, number: int, is_on_subject: Callable[[int], bool], back: Reach, forth: Reach) -> Span:
    """The turn with those before and after it, as far as they seem to be on its subject. Oldest first."""
    near = outlines_between(tables, number - back.turns, number + forth.turns)
    earlier, later = [one for one in near if one < number][::-1], [one for one in near if one > number]
    span = {number: near[number]} if number in near else {}
    for side, reach in ((earlier, back), (later, forth)) if span else ():
        doubt = 0
        for last, other in zip([number, *side], side):
            doubt = 0 if is_on_subject(other) else doubt + near[max(last, other)].opening
            if doubt > reach.doubt:
                break
            span[other] = near[other]._replace(doubt=doubt)
    return dict(sorted(span.items()))


def exchange_around(tables: Tables, turn: Entry) -> list[Entry]:
    """From the last turn that surely opened a subject up to the next. Oldest first."""
    (number,) = tables.execute("SELECT number FROM entries WHERE key = ?", (turn.key,)).fetchone()
    start = number >> POSITION_BITS << POSITION_BITS
    end = start + (1 << POSITION_BITS)
    query = "SELECT number FROM subjects WHERE number BETWEEN ? AND ? AND opening = ?"
    openings = [one for (one,) in tables.execute(query, (start, end, OPENS))]
    first = max((one for one in openings if one <= number), default=start)
    end = min((one for one in openings if one > number), default=end)
    return list(tables.where("number >= ? AND number < ? ORDER BY date, number", first, end))
