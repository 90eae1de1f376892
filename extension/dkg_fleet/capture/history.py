"""What every agent's import of past sessions has in common: the rules that admit a turn, and the counts."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from ..batching import batches
from ..choices import Choices
from ..settings import Settings
from ..shared.disk import fingerprint
from ..shared.text import Json, as_object
from ..store.database import Store
from ..store.entries import ENDED, Entry, short_id, stamp
from ..store.notes import HISTORY
from ..store.replication import note_route
from ..store.tables import Tables
from ..store.tombstones import Tombstones, has_unique_id, removals_in
from ..store.turns import add_turn, is_past, supersedes
from .consent import may_store_turn
from .damage import Damage
from .known_secrets import known_secrets
from .nesting import Launches
from .turns import RETRY_SECONDS, Turn

TURNS_IN_A_TRANSACTION = 200

_STORING_SECONDS = 5  # from the end of a turn until the node has dated it


class Importer:
    """Of one agent. What it notes of a session only saves time: the entries say what is stored."""

    def __init__(self, settings: Settings, store: Store, launches: Launches, damage: Damage, *, is_dry: bool) -> None:
        self.settings, self.store, self.damage, self.is_dry = settings, store, damage, is_dry
        self.choices, self.launches = Choices.read(settings.account), launches
        self.imported = self.already_present = self.corrected = 0
        self.sessions: set[str] = set()  # that had something to import
        self._secrets, self._counted = known_secrets(settings), set[int]()
        self._has_put_off = False
        self._earlier: tuple[str, list[Entry]] = "", []  # a session, and those of its turns that no reader stored
        rules = [settings.exclude_paths, list(map(str, self.choices.excluded)), settings.retention_days]
        self.rules = fingerprint(json.dumps([*rules, settings.chat_owners]).encode())
        """With other rules, a session that has been read may have more to give."""
        self._prefix = f"{HISTORY}{settings.name} "
        self._progress = store.read(lambda tables: tables.notes(self._prefix))
        self.removals = store.read(removals_in)

    @property
    def obstacle(self) -> str | None:
        if not self.settings.store_turns:
            return "store_turns is false"
        return "the developer has paused storing" if self.choices.current_pause else None

    @property
    def only_counts(self) -> bool:
        """Whether neither the texts of a turn nor its work can bear on the outcome."""
        return self.is_dry and not (self.launches.are_wanted or self.choices.excluded or self.settings.exclude_paths)

    @property
    def outcome(self) -> Json:
        counts = {"imported": self.imported, "already_present": self.already_present}
        warnings = [f"No past session was imported: {self.obstacle}."] if self.obstacle else self.damage.warnings()
        result = {"changed": bool(self.imported or self.corrected), **counts}
        return {"result": result, "warnings": warnings, "sessions": len(self.sessions)}

    def progress(self, session: str) -> Json:
        noted = as_object(self._progress.get(self._prefix + short_id(session)))
        return noted if noted.get("rules") == self.rules else {}

    def note_progress(self, session: str, progress: Json) -> None:
        name, note = self._prefix + short_id(session), {**progress, "rules": self.rules}
        if not self.is_dry and note != self._progress.get(name):
            self.store.write(lambda tables: tables.set_note(name, note))
            self._progress[name] = note

    def take(
        self, session: str, folder: str, branch: str, turns: Iterable[Turn], progress: Callable[[], Json] | None = None
    ) -> bool:
        """Whether one is left for a later run. After a kill, a long session is taken up at its last `progress`."""
        self._has_put_off = False
        settings = self.settings.replace(cwd=Path(folder or self.settings.home))
        for batch in batches(filter(partial(self._is_admitted, settings), turns), TURNS_IN_A_TRANSACTION):
            new = self.store.read(partial(self._new_among, batch))
            self.add([turn._replace(branch=turn.branch or branch) for turn in new], settings)
            if progress and len(batch) == TURNS_IN_A_TRANSACTION:
                self.note_progress(session, progress())
        return self._has_put_off

    def add(self, turns: list[Turn], settings: Settings) -> None:
        def work(entries: list[Entry], tables: Tables) -> None:
            note_route(tables, settings)
            for turn, entry in zip(turns, entries):
                add_turn(tables, entry, undoes=turn.undoes)

        self.imported += len(turns)
        self.sessions.update(turn.session_id for turn in turns)
        if turns and not self.is_dry:
            self.store.write(partial(work, [turn.entry(turn.within(settings), self._secrets) for turn in turns]))

    def allows(self, turn: Turn, settings: Settings) -> bool:
        self.launches.note(turn)
        return may_store_turn(turn.within(settings), self.choices, turn.asked_at or 0, turn.ended_at or 0)

    def _is_admitted(self, settings: Settings, turn: Turn) -> bool:
        """One that is still being answered is left for a later run."""
        is_running = turn.may_go_on and bool(turn.failure) and time.time() - (turn.ended_at or 0) < RETRY_SECONDS
        self._has_put_off |= is_running
        return not self.launches.cover(turn) and self.allows(turn, settings) and not is_running

    def _new_among(self, turns: list[Turn], tables: Tables) -> list[Turn]:
        new = {}
        for turn in turns:
            outline = turn.outline(self.settings)
            if self._is_new(turn, outline, tables):
                key = hash(turn.turn_id if has_unique_id(outline) else outline.id)
                # A dry run stores nothing by which it could tell a fork's copy.
                if key in new or key not in self._counted:
                    new[key] = turn
                    self._counted.update([key] * self.is_dry)
        return list(new.values())

    def _is_new(self, turn: Turn, outline: Entry, tables: Tables) -> bool:
        names = [outline, *(turn._replace(turn_id=one).outline(self.settings) for one in turn.later_ids)]
        if any(is_past(tables, self.settings, one, turn.ended_at or 0) for one in names):
            return False
        if known := tables.get(outline.place, outline.id):
            return supersedes(outline, known)
        if has_unique_id(outline) and any(
            any(tables.where("kind = 'turn' AND turn_id = ?", one.turn_id)) for one in names
        ):
            return False
        return not (turn.may_have_another_id and self._is_known_by_another_id(turn, outline, tables))

    def _is_known_by_another_id(self, turn: Turn, outline: Entry, tables: Tables) -> bool:
        """One that the node's UI, an earlier release or the original of a fork gave it. Its time and text tell."""
        asked_at, ended_at = turn.asked_at or 0, turn.ended_at or 0
        span = stamp(asked_at - _STORING_SECONDS), stamp(ended_at + _STORING_SECONDS)
        near = list(tables.where("kind = 'turn' AND date BETWEEN ? AND ?", *span))
        near = [one for one in near if ENDED not in one.details or one.date == outline.date]
        if self._earlier[0] != outline.session:
            stored = tables.in_session(outline.place, outline.session)
            self._earlier = outline.session, [one for one in stored if ENDED not in one.details]
        earlier = self._earlier[1]
        said = turn.entry(self.settings, self._secrets) if near or earlier else outline
        return (
            any(one.text.split() == said.text.split() for one in near)
            or any(one.whole_text.split() == said.whole_text.split() for one in earlier)
            or Tombstones(tables).may_have_been_stored_as(asked_at, ended_at)
        )
