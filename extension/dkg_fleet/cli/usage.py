"""The verbs that show memory at work: what the agents were last given, and how much it holds and helps."""

from __future__ import annotations

import json
import textwrap
import time
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING

from ..shared import clock
from ..shared.text import Json
from ..shared.usage import USES, last_weeks, week_of
from .filters import positive
from .verb import Answer, Caller, Verb

if TYPE_CHECKING:
    from ..store.tables import Tables

_MOST_PROJECTS, _BAR, _WIDTH = 10, 20, 100
_WHEN = {"start": "at its start", "prompt": "for a prompt", "failure": "when a command failed"}
_COLUMNS = ("turns", "facts", *USES.values())


def _recalled(caller: Caller, arguments: Namespace) -> Answer:
    from ..store.database import store_of  # which no other verb should wait for
    from ..store.recollections import KEPT_DAYS, latest_given

    def work(tables: Tables) -> list[Json]:
        given = (one for one in latest_given(tables) if arguments.agent in (None, one.agent, one.agent.split("/")[0]))
        return [
            {
                "date": clock.iso_stamp(clock.at(moment)),
                "agent": agent,
                "project": project or None,
                "occasion": occasion,
                "items": [{"kind": one.kind, "why": one.why or None, "given": json.loads(one.line)} for one in group],
            }
            for (moment, agent, project, occasion), group in islice(
                groupby(given, lambda one: one[:4]), arguments.limit
            )
        ]

    blocks = store_of(caller.account).read(work)
    lines = [line for block in blocks for line in _lines_of(block)]
    hint = f"`{caller.command} show ID` prints that turn or fact, and `forget ID` deletes it."
    nobody = f"No agent named {arguments.agent}" if arguments.agent else "No agent"
    return Answer(
        [*lines, hint] if lines else [f"{nobody} was given anything in {KEPT_DAYS} days."], {"blocks": blocks}
    )


def _lines_of(block: Json) -> Iterator[str]:
    moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(clock.unix_seconds(block["date"])))
    yield f"{moment}  {block['agent']}, {_WHEN[block['occasion']]}" + f", in {block['project']}" * bool(
        block["project"]
    )
    for item in block["items"]:
        given = dict(item["given"])
        heading = "  ".join(filter(None, [given.pop("id"), given.pop("date", ""), item["kind"].replace("_", " ")]))
        yield f"  {heading}" + f", because {item['why']}" * bool(item["why"])
        talk = (side for turn in given.pop("talk", ()) for side in turn.items())
        for key, value in (*given.items(), *talk):
            text = f"{key.replace('_', ' ')}: {'; '.join(value) if isinstance(value, list) else value}"
            yield from textwrap.wrap(text, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 6)
    yield ""


def _stats(caller: Caller, _arguments: Namespace) -> Answer:
    from ..store.counts import holdings, uses_since
    from ..store.database import store_of  # which no other verb should wait for

    held, uses = store_of(caller.account).read(lambda tables: (holdings(tables), uses_since(tables, "")))
    tables: dict[str, dict[str, Counter[str]]] = {name: defaultdict(Counter) for name in ("week", "project", "agent")}
    total = Counter[str]()
    rows = [(one, f"{one.what}s") for one in held] + [(one, USES[one.what]) for one in uses]
    for one, column in rows:
        total[column] += one.times
        for name, row in (("week", week_of(one.day)), ("project", one.project or "(none)"), ("agent", one.agent)):
            tables[name][row][column] += one.times
    tables["week"] = {week: tables["week"][week] for week in last_weeks()}
    for name in ("project", "agent"):
        ranked = sorted(tables[name].items(), key=lambda row: (-_help_in(row[1]), -row[1]["turns"], row[0]))
        tables[name] = {row: counts for row, counts in ranked if row and any(map(counts.get, _COLUMNS))}
    others = (
        f"{total[key]:,} {what}"
        for key, what in (("team_facts", "facts of teams"), ("knowledges", "conventions"))
        if total[key]
    )
    lines = [
        f"Memory holds {', '.join([f'{total[one]:,} {one}' for one in _COLUMNS[:2]] + list(others))}.",
        f"It has helped {_help_in(total):,} times: {', '.join(f'{total[one]:,} {one}' for one in USES.values())}.",
    ]
    for name, table in tables.items() if total else ():
        lines += ["", *_chart(name, list(table.items())[: None if name == "week" else _MOST_PROJECTS])]
        lines += [f"And {len(table) - _MOST_PROJECTS} more, which --json has."] * (
            name != "week" and len(table) > _MOST_PROJECTS
        )
    data = {f"by_{name}": {row: _counts(one) for row, one in table.items()} for name, table in tables.items()}
    return Answer(
        lines, {**_counts(total), "team_facts": total["team_facts"], "conventions": total["knowledges"], **data}
    )


def _counts(counts: Mapping[str, int]) -> dict[str, int]:
    return {column: counts.get(column, 0) for column in _COLUMNS}


def _help_in(counts: Mapping[str, int]) -> int:
    return sum(counts.get(column, 0) for column in USES.values())


def _chart(name: str, rows: Sequence[tuple[str, Counter[str]]]) -> Iterator[str]:
    width, most = (
        max(len(row) for row, _counts in [(name, None), *rows]),
        max((_help_in(one) for _row, one in rows), default=0),
    )
    yield f"{name.upper():{width}}{''.join(f'{column.upper():>9}' for column in _COLUMNS)}  HELPED"
    for row, counts in rows:
        blocks = "\u2588" * -(-_BAR * _help_in(counts) // (most or 1))
        yield f"{row:{width}}{''.join(f'{counts[column]:9,}' for column in _COLUMNS)}  {blocks}".rstrip()


def _takes_limit(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=positive, default=3, metavar="N", help="the last N times (default: %(default)s)"
    )
    parser.add_argument("--agent", metavar="NAME", help="only what this one was given")


VERBS = [
    Verb("recalled", "Show what your agents were last given, and why.", _recalled, _takes_limit, reads=True),
    Verb("stats", "Show what memory holds and how often it helped. By week, project and agent.", _stats, reads=True),
]
