"""The tool memory_get: the whole of what recall or a search has named, under the same rules."""

from __future__ import annotations

import json
from functools import partial

from ..settings import Settings
from ..shared.errors import DkgError
from ..shared.text import Json
from ..store.database import store_of
from ..store.entries import DOCUMENT, KNOWLEDGE, TEAM_FACT, TURN, WORK, Entry
from ..store.index.outlines import exchange_around
from ..store.places import TURNS_PLACE
from ..store.tables import Tables
from ..store.visibility import Visibility, scope_of
from ..sync.documents import is_on
from .lines import about, defused
from .search import TEAM_CAUTION

LONGEST_PAGE = 24_000


def whole_of(settings: Settings, name: str, offset: int | None = None) -> Json:
    """`name` is an id or a session. A turn comes with the others on its subject."""

    def work(tables: Tables) -> Json:
        scope = scope_of(settings, filter(partial(is_on, settings.node_key), tables.places(DOCUMENT)))
        visibility = Visibility(tables, scope)
        entry = next(
            (one for place in scope.places if (one := tables.get(place, name)) and visibility.shows(one)), None
        )
        if entry and entry.kind != TURN:
            caution = {"caution": TEAM_CAUTION} if entry.kind == TEAM_FACT else {}
            return _filled(
                {
                    **about(entry, is_foreign=scope.is_foreign(entry.origin)),
                    "source": entry.kind,
                    "file": entry.kind == KNOWLEDGE and entry.subject,
                    "text": entry.text,
                    **caution,
                }
            )
        turns = list(
            filter(visibility.shows, exchange_around(tables, entry) if entry else tables.in_session(TURNS_PLACE, name))
        )
        if not turns:
            raise DkgError(f"Memory has nothing with the id {name!r:.100} for this project. memory_search gives ids.")
        foreign = {"other_project": turns[0].origin.project} if scope.is_foreign(turns[0].origin) else {}
        return {"session": turns[0].session, **foreign, **_page(list(map(_as_json, turns)), name, offset)}

    return store_of(settings.account).read(work)


def _page(turns: list[Json], name: str, offset: int | None) -> Json:
    """Without an offset, from as early as leaves the named turn on it."""
    if offset is not None and not 0 <= offset < len(turns):
        raise DkgError(f"offset must be from 0 to {len(turns) - 1}.")
    sizes = [len(json.dumps(turn, ensure_ascii=False)) for turn in turns]
    named = next((place for place, turn in enumerate(turns) if turn["id"] == name), 0)
    earliest = min((n for n in range(named) if sum(sizes[n : named + 1]) <= LONGEST_PAGE), default=named)
    start = end = earliest if offset is None else offset
    while end < len(turns) and (end == start or sum(sizes[start : end + 1]) <= LONGEST_PAGE):
        end += 1
    page = {"offset": start, "turns": turns[start:end], "total": len(turns)}
    return {**page, **({"next_offset": end} if end < len(turns) else {})}


def _as_json(turn: Entry) -> Json:
    talk = {"user": turn.text, "agent": turn.reply, WORK: turn.details.get(WORK)}
    return _filled({"id": turn.id, "date": turn.date, "by": turn.origin.agent, **talk})


def _filled(item: Json) -> Json:
    filled = {key: value for key, value in item.items() if value}
    return dict(json.loads(defused(json.dumps(filled, ensure_ascii=False))))
