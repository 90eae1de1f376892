"""The tool memory_get: the whole of what recall or a search has named, under the same rules."""

from __future__ import annotations

import json
from functools import partial

from ..settings import Settings
from ..shared.errors import DkgError
from ..shared.text import Json, counted
from ..store.database import store_of
from ..store.entries import DOCUMENT, KNOWLEDGE, TEAM_FACT, TURN, WORK, Entry, Scope
from ..store.fixes import fixes_in
from ..store.index.outlines import exchange_around
from ..store.places import TURNS_PLACE
from ..store.tables import Tables
from ..store.visibility import Visibility, scope_of
from ..sync.documents import is_on, passages_with
from .lines import about, defused
from .pages import page_of, parts_of
from .search import TEAM_CAUTION


def whole_of(settings: Settings, name: str, offset: int | None = None) -> Json:
    """`name` is an id or a session. A turn comes with the others on its subject, and those of its fixes."""

    def work(tables: Tables) -> Json:
        scope = scope_of(settings, filter(partial(is_on, settings.node_key), tables.places(DOCUMENT)))
        visibility = Visibility(tables, scope)
        entry = next(
            (one for place in scope.places if (one := tables.get(place, name)) and visibility.shows(one)), None
        )
        if entry and entry.kind != TURN:
            passages = passages_with(tables, entry) if entry.kind == DOCUMENT else [entry]
            parts = [part for one in passages for part in parts_of(_fact_as_json(one, scope))]
            page, offsets = page_of(parts, offset, lambda part: part["id"] == name)
            between = "\n\n" if entry.kind == DOCUMENT else ""
            return {**page[0], "id": name, "text": between.join(part["text"] for part in page), **offsets}
        session = list(filter(visibility.shows, tables.in_session(TURNS_PLACE, entry.session if entry else name)))
        if not session:
            remedy = "Give it whole, as recall or memory_search has it."
            raise DkgError(f"Memory has nothing with the id {name[:100]!r} for this project. {remedy}")
        meant = {one.id for one in (_turns_meant_by(tables, entry) if entry else session)}
        parts = [part for turn in session if turn.id in meant for part in parts_of(_as_json(turn, scope))]
        page, offsets = page_of(parts, offset, lambda part: part["id"] == name)
        others = sum(turn.id not in meant for turn in session)
        note = {"note": f"Its session has {counted(others, 'other turn')}. Give that as the id."} if others else {}
        return {"session": session[0].session, "turns": page, **offsets, **note}

    return store_of(settings.account).read(work)


def _turns_meant_by(tables: Tables, turn: Entry) -> list[Entry]:
    return [*exchange_around(tables, turn), *(one for fix in fixes_in(tables, turn) for one in fix.turns)]


def _fact_as_json(entry: Entry, scope: Scope) -> Json:
    """Also of a convention or a document."""
    return _filled(
        {
            **about(entry, is_foreign=scope.is_foreign(entry.origin)),
            "source": entry.kind,
            "file": entry.kind == KNOWLEDGE and entry.subject,
            "text": entry.text,
            "caution": entry.kind == TEAM_FACT and TEAM_CAUTION,
        }
    )


def _as_json(turn: Entry, scope: Scope) -> Json:
    talk = {"undone_by_the_user": turn.is_undone, "user": turn.text, "agent": turn.reply, WORK: turn.details.get(WORK)}
    return _filled({**about(turn, is_foreign=scope.is_foreign(turn.origin)), "by": turn.origin.agent, **talk})


def _filled(item: Json) -> Json:
    filled = {key: value for key, value in item.items() if value}
    return dict(json.loads(defused(json.dumps(filled, ensure_ascii=False))))
