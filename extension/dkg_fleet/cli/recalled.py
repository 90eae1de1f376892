"""The verb that shows what the agents were last given, and why."""

from __future__ import annotations

import json
import shutil
import textwrap
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING

from ..shared import clock
from ..shared.text import Json
from .filters import positive
from .verb import Answer, Caller, Verb

if TYPE_CHECKING:
    from ..store.recollections import Given
    from ..store.tables import Tables

_MOST_COLUMNS = 100
_WHEN = {"start": "to start from", "prompt": "for a prompt", "failure": "when a command failed"}
_KINDS = {"knowledge": "convention", "team_fact": "team fact"}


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
                "items": list(map(_as_json, group)),
            }
            for (moment, agent, project, occasion), group in islice(
                groupby(given, lambda one: one[:4]), arguments.limit
            )
        ]

    blocks = store_of(caller.account).read(work)
    lines = [line for block in blocks for line in _lines_of(block)]
    hint = f"`{caller.command} show ID` prints a turn or a fact. `forget ID...` deletes only those that you name."
    nobody = f"No agent named {arguments.agent}" if arguments.agent else "No agent"
    return Answer(
        [*lines, *_wrapped(hint, 0)] if lines else [f"{nobody} was given anything in {KEPT_DAYS} days."],
        {"blocks": blocks},
    )


def _as_json(one: Given) -> Json:
    return {"kind": one.kind, "why": one.why or None, "given": json.loads(one.line), "sources": one.sources}


def _lines_of(block: Json) -> Iterator[str]:
    moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(clock.unix_seconds(block["date"])))
    place = f", in {block['project']}" if block["project"] else ""
    yield from _wrapped(f"{moment}  {block['agent']}, {_WHEN[block['occasion']]}{place}", 0)
    for item in block["items"]:
        given, kind = dict(item["given"]), _KINDS.get(item["kind"], item["kind"])
        heading = "  ".join(filter(None, [given.pop("id"), given.pop("date", ""), kind]))
        yield from _wrapped(heading + f", because {item['why']}" * bool(item["why"]), 2)
        talk = (side for turn in given.pop("talk", ()) for side in turn.items())
        for key, value in (*given.items(), *talk):
            yield from _wrapped(f"{key.replace('_', ' ')}: {'; '.join(value) if isinstance(value, list) else value}", 4)
        if len(item["sources"]) > 1:
            yield from _wrapped(f"from the turns: {' '.join(item['sources'])}", 4)
    yield ""


def _wrapped(text: str, indent: int) -> list[str]:
    width = min(_MOST_COLUMNS, shutil.get_terminal_size((_MOST_COLUMNS, 0)).columns)
    return textwrap.wrap(text, width, initial_indent=" " * indent, subsequent_indent=" " * 6, break_on_hyphens=False)


def _takes_limit(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=positive, default=3, metavar="N", help="the last N times (default: %(default)s)"
    )
    parser.add_argument("--agent", metavar="NAME", help="only what this one was given")


VERBS = [Verb("recalled", "Show what your agents were last given, and why.", _recalled, _takes_limit, reads=True)]
