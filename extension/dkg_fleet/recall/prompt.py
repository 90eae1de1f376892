"""What is worth showing a model unasked. It comes from the index, so no prompt depends on the node."""

from __future__ import annotations

import json
import time
from typing import Any

from ..settings import Settings
from ..shared.errors import DkgError
from ..store.facts import Fact
from ..store.index.entries import FACT, TEAM_FACT, Entry, Hit
from ..store.index.tables import Tables
from ..sync.mirror import status
from ..sync.mirror.follower import Follower
from ..sync.mirror.location import status_of
from ..sync.mirror.opening import index_of
from ..sync.mirror.view import scope_of, shown_facts, sources_of
from ..sync.team.attribution import attribution

DEADLINE_SECONDS = 0.5

_SHARE_FOR_THE_NODE = 0.7


def refresh(settings: Settings, seconds: float = 0) -> None:
    """Have the index catch up, and give it a part of this time for what is quickly done."""
    follower, patience = Follower.of(settings), _SHARE_FOR_THE_NODE * seconds
    is_stuck = follower.seconds_in_step > patience
    follower.ask(settings, sources_of(settings)).small_done.wait(0 if is_stuck else patience)


def recall(settings: Settings, prompt: str, seconds: float, **left_out: Any) -> list[Hit]:
    """Facts, past turns, teams' facts. `left_out` has fields of a Scope. Trouble goes to the status, unraised."""
    deadline = time.monotonic() + seconds
    refresh(settings, seconds)
    try:
        index = index_of(settings)
        scope = index.read(lambda tables: scope_of(settings, tables), deadline)._replace(**left_out)
        hits, is_complete = index.recall(prompt, scope, deadline)
    except DkgError as error:
        report_off(settings, error)
        return []
    status_of(settings).report(status.OFF)
    status_of(settings).report(status.LATE, "" if is_complete else "The last recall was cut short by its deadline.")
    return hits


def report_off(settings: Settings, error: DkgError) -> None:
    status_of(settings).report(status.OFF, f"Recall was off for the last prompt. {error}")


def newest_facts(settings: Settings, seconds: float, room: int) -> list[str]:
    """As lines that take up at most `room` characters."""
    deadline = time.monotonic() + seconds
    refresh(settings, seconds)

    def fitting(tables: Tables) -> list[str]:
        scope = scope_of(settings, tables)
        facts = (fact for fact in shown_facts(settings, tables) if scope.allows(fact.origin))
        items = ({**_label(one, scope.is_foreign(one.origin)), Fact.in_entry(one).target: one.text} for one in facts)
        lines: dict[str, None] = {}
        for count, line in enumerate(map(as_line, items)):
            if count > room // 10:  # no line is shorter
                break
            if len(line) + sum(map(len, lines)) < room:
                lines[line] = None
        return list(lines)

    return index_of(settings).read(fitting, deadline)


def as_item(hit: Hit) -> dict[str, str]:
    if hit.entry.kind == FACT:
        return {**_label(hit.entry, hit.foreign), "fact": hit.text}
    if hit.entry.kind == TEAM_FACT:
        return {**attribution(hit.entry), "date": hit.entry.date[:10], "claims": hit.text}
    return {"date": hit.entry.date[:10], **_label(hit.entry, hit.foreign), "user": hit.text, "agent": hit.reply}


def _label(entry: Entry, is_foreign: bool) -> dict[str, str]:
    return {"other_project": entry.origin.project} if is_foreign else {}


def as_line(item: dict[str, str]) -> str:
    # "\/" is JSON for "/", and keeps stored text from closing the block around it.
    line = json.dumps(item, ensure_ascii=False, separators=(",", ":")).replace("</", "<\\/")
    # Another machine's text does not get to open a tag either.
    return line.replace("<", "\\u003c") if "team" in item else line
