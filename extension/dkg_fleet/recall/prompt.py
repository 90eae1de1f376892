"""What is worth showing a model unasked. It comes from the store, so no prompt depends on the node."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from typing import Any

from ..settings import Settings
from ..shared.errors import DkgError
from ..store.database import store_of
from ..store.entries import FACT, TEAM_FACT, Entry, Hit
from ..store.facts import target_of
from ..store.index.search import relevant_to
from ..store.notes import RECALL_WAS_LATE
from ..store.places import facts_place
from ..store.tables import Tables
from ..store.visibility import scope_of
from ..sync.team.attribution import attribution
from ..sync.waking import wake_if_due

DEADLINE_SECONDS = 0.5


def recall(settings: Settings, prompt: str, seconds: float, **left_out: Any) -> list[Hit]:
    """Facts, past turns, teams' facts. `left_out` has fields of a Scope."""
    store, deadline, note = store_of(settings.account), time.monotonic() + seconds, settings.note_name(RECALL_WAS_LATE)
    scope = scope_of(settings)._replace(**left_out)
    try:
        (hits, is_complete), was_late = store.read(
            lambda tables: (relevant_to(tables, prompt, scope, deadline), tables.note(note)), deadline
        )
    finally:
        wake_if_due(settings.account)
    if is_complete == bool(was_late):
        with suppress(DkgError):
            store.write(lambda tables: tables.set_note(note, not is_complete), time.monotonic())
    return hits


def newest_facts(settings: Settings, seconds: float, room: int) -> list[str]:
    """As lines that take up at most `room` characters."""
    deadline = time.monotonic() + seconds

    def fitting(tables: Tables) -> list[str]:
        scope = scope_of(settings)
        facts = (fact for fact in tables.newest(FACT, facts_place(settings.memory_asset)) if scope.allows(fact.origin))
        items = ({**_label(one, scope.is_foreign(one.origin)), target_of(one): one.text} for one in facts)
        lines: dict[str, None] = {}
        for count, line in enumerate(map(as_line, items)):
            if count > room // 10:  # no line is shorter
                break
            if len(line) + sum(map(len, lines)) < room:
                lines[line] = None
        return list(lines)

    return store_of(settings.account).read(fitting, deadline)


def as_item(hit: Hit) -> dict[str, str]:
    if hit.entry.kind == FACT:
        return {**_label(hit.entry, hit.foreign), "fact": hit.text}
    if hit.entry.kind == TEAM_FACT:
        return {**attribution(hit.entry), "date": hit.entry.date[:10], "claims": hit.text}
    talk = {"user": hit.text, "agent": hit.reply, **({"work": hit.work} if hit.work else {})}
    return {"date": hit.entry.date[:10], **_label(hit.entry, hit.foreign), **talk}


def _label(entry: Entry, is_foreign: bool) -> dict[str, str]:
    return {"other_project": entry.origin.project} if is_foreign else {}


def as_line(item: dict[str, str]) -> str:
    # "\/" is JSON for "/", and keeps stored text from closing the block around it.
    line = json.dumps(item, ensure_ascii=False, separators=(",", ":")).replace("</", "<\\/")
    # Another machine's text does not get to open a tag either.
    return line.replace("<", "\\u003c") if "team" in item else line
