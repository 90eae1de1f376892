"""The verb that shows what memory holds, and how often it helped."""

from __future__ import annotations

import shutil
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..shared.text import counted
from ..shared.usage import USES, last_weeks, week_of
from .verb import Answer, Caller, Verb

if TYPE_CHECKING:
    from ..store.counts import Count

_MOST_ROWS, _BAR, _CELL, _SHORTEST_NAME = 12, 8, 8, 10
_COLUMNS = {"turn": "turns", "fact": "facts", **USES}
_HELD = {"turn": "turn", "fact": "fact", "team_fact": "team fact", "knowledge": "convention"}
_HELPED = {"prompt": "recall", "start": "digest", "failure": "fix"}

_Table = dict[str, Counter[str]]


def _stats(caller: Caller, _arguments: Namespace) -> Answer:
    from ..store.counts import holdings, uses_since
    from ..store.database import store_of  # which no other verb should wait for

    counts, total = store_of(caller.account).read(lambda one: holdings(one) + uses_since(one, "")), Counter[str]()
    for one in counts:
        total[one.what] += one.times
    held = (counted(total[kind], noun) for kind, noun in _HELD.items() if total[kind] or kind in _COLUMNS)
    helped = (counted(total[occasion], noun) for occasion, noun in _HELPED.items())
    lines = [
        f"Memory holds {', '.join(held)}.",
        f"It has helped {counted(_help_in(total), 'time')}: {', '.join(helped)}.",
    ]
    tables = _tables_of(counts)
    for name, table in tables.items() if total else ():
        lines += ["", *_chart(name, dict([*table.items()][:_MOST_ROWS]))]
        lines += [f"And {len(table) - _MOST_ROWS} more, which --json has."] * (len(table) > _MOST_ROWS)
    data = {f"by_{name}": {row: _cells(one, name) for row, one in table.items()} for name, table in tables.items()}
    return Answer(lines, {**_cells(total), "team_facts": total["team_fact"], "conventions": total["knowledge"], **data})


def _tables_of(counts: Sequence[Count]) -> dict[str, _Table]:
    weeks, projects, agents = (defaultdict[str, Counter[str]](Counter) for _table in range(3))
    for one in (one for one in counts if one.what in _COLUMNS):
        for table, row in ((weeks, week_of(one.day)), (projects, one.project or "(none)"), (agents, one.agent)):
            table[row][one.what] += one.times
    return {
        "week": {week: weeks[week] for week in last_weeks()},
        "project": _ranked(projects),
        "agent": _ranked(agents),
    }


def _ranked(table: _Table) -> _Table:
    rows = sorted(filter(None, table), key=lambda row: (-_help_in(table[row]), -table[row]["turn"], row))
    return {row: table[row] for row in rows}


def _cells(counts: Counter[str], table: str = "") -> dict[str, int]:
    """Which agent saved a fact is not kept."""
    return {column: counts[what] for what, column in _COLUMNS.items() if (table, what) != ("agent", "fact")}


def _help_in(counts: Counter[str]) -> int:
    return sum(counts[occasion] for occasion in USES)


def _chart(name: str, table: _Table) -> Iterator[str]:
    """A name that is too long for the terminal keeps its end."""
    room = max(_SHORTEST_NAME, shutil.get_terminal_size((200, 0)).columns - _CELL * len(_COLUMNS) - 2 - _BAR)
    width, most = min(room, max(map(len, (name, *table)))), max(map(_help_in, table.values()), default=0)
    heads = "".join(f"{column.upper():>{_CELL}}" for column in _cells(Counter(), name))
    yield f"{name.upper():{width}}{heads}  HELPED"
    for row, counts in table.items():
        shown = row if len(row) <= width else f"...{row[3 - width :]}"
        blocks = "\u2588" * -(-_BAR * _help_in(counts) // (most or 1))
        cells = "".join(f"{count:{_CELL},}" for count in _cells(counts, name).values())
        yield f"{shown:{width}}{cells}  {blocks}".rstrip()


VERBS = [
    Verb("stats", "Show what memory holds and how often it helped. By week, project and agent.", _stats, reads=True)
]
