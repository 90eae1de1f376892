"""Importing past sessions: store each turn that memory lacks."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...batching import batches
from ...choices import Choices
from ...settings import Settings
from ...shared.disk import fingerprint
from ...shared.text import Json, as_object
from ...store.database import Store
from ...store.entries import Entry, stamp
from ...store.places import TURNS_PLACE
from ...store.replication import keep, make_stale, note_route
from ...store.scope import PRIME_SESSION
from ...store.tables import Tables
from ...store.tombstones import Tombstones
from ...store.turns import add_turn, is_past, turn_entry
from ..consent import why_nothing_is_stored
from ..known_secrets import known_secrets
from ..turns import RETRY_SECONDS
from .messages import NODE_ID, Exchange, exchanges_in
from .places import Damage, Places, Source
from .selection import Selection
from .stored_turns import Stored, StoredTurns, stored_in, stored_with, turn_counts
from .transcript import Header, Transcript, read

_TURNS_IN_A_TRANSACTION = 200
_LATEST_TRUE_DATE_SECONDS = 3600  # after the end of a turn
_NOTHING_IMPORTED = {"changed": False, "imported": 0, "already_present": 0}


@dataclass
class _Progress:
    """Of one family."""

    family: Family
    turns: int = 0
    holders: set[str] = field(default_factory=set)  # the sessions that have those turns
    is_complete: bool = True


class Importer:
    def __init__(
        self, settings: Settings, store: Store, selection: Selection, damage: Damage, check_mode: bool
    ) -> None:
        self._settings, self._store = settings, store
        self._choices, self._secrets = Choices.read(settings.account), known_secrets(settings)
        self._ledger = Ledger(store, f"history {settings.name}")
        self._selection, self._damage, self._check_mode = selection, damage, check_mode
        self._imported = self._already_present = self._redated = 0
        self._founder_of: dict[str, str] = {}  # by prompt id, for the turns met so far

    def run(self, places: Places) -> Json:
        if self._choices.current_pause or not self._settings.store_turns:
            cause = "the developer has paused storing" if self._settings.store_turns else "store_turns is false"
            return {"result": _NOTHING_IMPORTED, "warnings": [f"No past session was imported: {cause}."]}
        self._import_all(find_families(places.sessions(), self._selection, self._damage))
        counts = {"imported": self._imported, "already_present": self._already_present}
        return {
            "result": {"changed": bool(self._imported or self._redated), **counts},
            "warnings": self._damage.warnings(),
        }

    def _import_all(self, families: list[Family]) -> None:
        counts = self._store.read(turn_counts) if families else {}
        done = []
        for family in families:
            turns = self._ledger.turns_if_unchanged(family.founder, family.stamp(self._selection), counts)
            if turns is None:
                done.append(self._import_family(family, counts))
            else:
                self._already_present += turns
        if self._check_mode:
            return
        counts = self._store.read(turn_counts) if self._imported else counts
        for one in done:
            if one.is_complete and one.holders <= counts.keys():
                held = {session: counts[session] for session in one.holders}
                self._ledger.record(one.family.founder, one.family.stamp(self._selection), one.turns, held)
        if self._selection.is_everything:
            self._ledger.keep_only(family.founder for family in families)
        self._ledger.save()

    def _import_family(self, family: Family, counts: dict[str, int]) -> _Progress:
        progress, in_store = _Progress(family), StoredTurns()
        in_store.add(self._store.read(partial(stored_in, sorted(family.sessions & counts.keys()))))
        for member in family.members:
            if not read(member.source, self._damage, partial(self._import_transcript, progress, in_store)):
                progress.is_complete = False
        return progress

    def _import_transcript(self, progress: _Progress, in_store: StoredTurns, transcript: Transcript) -> bool:
        """Whether nothing in it is left for a later run."""
        header = transcript.header
        turns, is_held = _finished_turns(transcript)
        turns = [turn for turn in turns if self._is_first_meeting(turn, progress.family, transcript)]
        # Only now, so that a fork in another folder does not bring these turns in either.
        settings = replace(self._settings, cwd=Path(header.cwd))
        if why_nothing_is_stored(settings, self._choices):
            return False
        if header.forked_from:  # its first turns may be stored under a session of which no file is left
            inherited = [turn.correlation_id or turn.prompt_id for turn in turns if turn.asked_at <= header.start]
            in_store.add(self._store.read(partial(stored_with, inherited)))
        stored, missing = in_store.match(transcript, turns), {}
        self._mend_dates({stored[turn.prompt_id]: turn for turn in turns if turn.prompt_id in stored})
        past = self._store.read(
            lambda tables: {one.prompt_id for one in turns if self._is_past(tables, header.id, one)}
        )
        for turn in (turn for turn in turns if turn.prompt_id in stored or turn.prompt_id not in past):
            if turn.asked_at >= self._selection.since and not self._choices.forbid(turn.asked_at, turn.ended_at):
                progress.turns += 1
                progress.holders.add(stored[turn.prompt_id].session if turn.prompt_id in stored else header.id)
                if turn.prompt_id in stored:
                    self._already_present += 1
                else:
                    missing[in_store.id_for(header.id, turn)] = turn
        self._imported += len(missing)
        for batch in () if self._check_mode else batches(missing.items(), _TURNS_IN_A_TRANSACTION):
            said = (turn.turn(transcript.entry_at, header.id, turn_id) for turn_id, turn in batch)
            self._store.write(partial(self._add, [turn.entry(settings, self._secrets) for turn in said]))
        return not is_held

    def _add(self, turns: list[Entry], tables: Tables) -> None:
        note_route(tables, self._settings)
        for turn in turns:
            add_turn(tables, turn)

    def _mend_dates(self, matched: Mapping[Stored, Exchange]) -> None:
        """Releases 1.0.0 and 1.1.0 gave a turn the date of its import, by which retention would miss it."""
        late = {
            one: turn for one, turn in matched.items() if one.date > stamp(turn.ended_at + _LATEST_TRUE_DATE_SECONDS)
        }

        def work(tables: Tables) -> None:
            for stored, turn in late.items():
                if known := tables.get(TURNS_PLACE, turn_entry(PRIME_SESSION + stored.session, stored.turn_id).id):
                    make_stale(tables, known.key)
                    keep(tables, known._replace(date=stamp(turn.asked_at)))

        self._redated += len(late)
        if late and not self._check_mode:
            self._store.write(work)

    def _is_past(self, tables: Tables, session: str, turn: Exchange) -> bool:
        ids = filter(None, (turn.prompt_id, turn.correlation_id))
        entries = (turn_entry(PRIME_SESSION + session, one, date=stamp(turn.asked_at)) for one in ids)
        is_named = any(is_past(tables, self._settings, entry, turn.ended_at) for entry in entries)
        return is_named or Tombstones(tables).may_have_been_stored_as(turn.asked_at, turn.ended_at)

    def _is_first_meeting(self, turn: Exchange, family: Family, transcript: Transcript) -> bool:
        """Two unrelated sessions that a script starts can have the same prompt in the same millisecond."""
        founder = self._founder_of.get(turn.prompt_id)
        if founder == family.founder or (founder and transcript.header.forked_from):
            return False
        self._founder_of[turn.prompt_id] = family.founder
        return True


def _finished_turns(transcript: Transcript) -> tuple[list[Exchange], bool]:
    """And whether the last was held back for a retry that may yet come.

    One that is still being answered is left for a later run.
    """
    turns = exchanges_in(transcript.branch())
    is_held = bool(turns) and turns[-1].may_be_retried and time.time() - turns[-1].ended_at < RETRY_SECONDS
    if is_held or (turns and turns[-1].is_running):
        turns.pop()
    return [turn for turn in turns if not turn.was_called_off], is_held


class Member(NamedTuple):
    source: Source
    header: Header


class Family(NamedTuple):
    founder: str  # the id of the first session, whose file may be gone
    members: list[Member]  # oldest first

    @property
    def sessions(self) -> set[str]:
        return set(filter(NODE_ID.fullmatch, [self.founder, *(member.header.id for member in self.members)]))

    def stamp(self, selection: Selection) -> str:
        """Differs once a file has changed, or other turns are asked for."""
        return fingerprint(json.dumps([str(selection.since), [member.source for member in self.members]]).encode())


def find_families(sources: Iterable[Source], selection: Selection, damage: Damage) -> list[Family]:
    """Oldest first. Only headers are read."""
    members = []
    for source in filter(selection.may_include, sources):
        header = read(source, damage, lambda transcript: transcript.header)
        if header is None or header.depth or not selection.includes(header):
            continue
        if NODE_ID.fullmatch(header.id):
            members.append(Member(source, header))
        else:
            damage.note("session whose id the node would refuse", source.path)
    by_name = {os.path.basename(member.source.path): member.header for member in members}
    families: dict[str, list[Member]] = {}
    for member in sorted(members, key=lambda one: (one.header.start, bool(one.header.forked_from), -one.source.size)):
        families.setdefault(_founder(member.header, by_name), []).append(member)
    return [Family(*family) for family in families.items()]


def _founder(header: Header, by_name: dict[str, Header]) -> str:
    visited = set()
    while header.forked_from and header.id not in visited:
        visited.add(header.id)
        if header.forked_from not in by_name:  # as a rule, a file is named <id>.jsonl or <time>_<id>.jsonl
            return header.forked_from.removesuffix(".jsonl").rpartition("_")[2]
        header = by_name[header.forked_from]
    return header.id


class Ledger:
    """The families that need not be read again. It only saves time; the entries say what is stored."""

    def __init__(self, store: Store, note: str) -> None:
        self._store, self._note = store, note
        self._before = as_object(store.read(lambda tables: tables.note(note)))
        self._families: dict[str, Any] = dict(self._before)

    def turns_if_unchanged(self, founder: str, stamp: str, counts: Mapping[str, int]) -> int | None:
        """The family's number of turns, if its files and the sessions that hold them are as they were."""
        line = as_object(self._families.get(founder))
        turns, held = line.get("turns"), as_object(line.get("held"))
        is_unchanged = line.get("stamp") == stamp and all(counts.get(session) == held[session] for session in held)
        return turns if is_unchanged and isinstance(turns, int) and (held or not turns) else None

    def record(self, founder: str, stamp: str, turns: int, held: Mapping[str, int]) -> None:
        self._families[founder] = {"stamp": stamp, "turns": turns, "held": dict(sorted(held.items()))}

    def keep_only(self, founders: Iterable[str]) -> None:
        self._families = {founder: self._families[founder] for founder in founders if founder in self._families}

    def save(self) -> None:
        if self._families != self._before:
            self._store.write(lambda tables: tables.set_note(self._note, self._families))
