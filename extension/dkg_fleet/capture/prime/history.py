"""Importing Prime Agent's past sessions, a family of forks at a time. Its turns may be stored under several ids."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...batching import batches
from ...settings import Settings
from ...shared.disk import fingerprint
from ...shared.text import Json, as_object
from ...store.entries import stamp
from ...store.places import TURNS_PLACE
from ...store.replication import keep, make_stale
from ...store.scope import PRIME_SESSION
from ...store.tables import Tables
from ...store.tombstones import Tombstones
from ...store.turns import is_past, turn_entry
from ..consent import why_nothing_is_stored
from ..damage import Damage
from ..history import TURNS_IN_A_TRANSACTION, Importer
from ..turns import RETRY_SECONDS, Turn
from .exchanges import Exchange, exchanges_in
from .messages import NODE_ID
from .places import Places, Source
from .selection import Selection
from .stored_turns import Stored, StoredTurns, stored_in, stored_with, turn_counts
from .sub_agents import SubAgents
from .transcript import Header, Transcript, read

_LATEST_TRUE_DATE_SECONDS = 3600  # after the end of a turn


@dataclass
class _Progress:
    """Of one family."""

    family: Family
    turns: int = 0
    holders: set[str] = field(default_factory=set)  # the sessions that have those turns
    is_complete: bool = True
    last: Json = field(default_factory=dict)  # the offset of its last turn, and how many came before that


class FamilyImporter:
    def __init__(self, importer: Importer, selection: Selection) -> None:
        self._importer, self._selection = importer, selection
        self._settings, self._store, self._damage = importer.settings, importer.store, importer.damage
        self._founder_of: dict[str, str] = {}  # by prompt id, for the turns met so far

    def run(self, places: Places) -> None:
        families = find_families(places.sessions(), self._selection, self._damage)
        counts, done = self._store.read(turn_counts) if families else {}, []
        for family in families:
            noted = self._importer.progress(family.founder)
            held = as_object(noted.get("held")).items()
            is_intact = noted.get("since") == str(self._selection.since) and all(
                counts.get(one, 0) >= size for one, size in held
            )
            if is_intact and noted["stamp"] == family.stamp:
                self._importer.already_present += noted["turns"]
            else:
                done.append(self._import_family(family, counts, noted["last"] if is_intact else {}))
        counts = self._store.read(turn_counts) if self._importer.imported else counts
        for one in (one for one in done if one.is_complete and one.holders <= counts.keys()):
            note = {
                "stamp": one.family.stamp,
                "since": str(self._selection.since),
                "turns": one.turns,
                "last": one.last,
            }
            self._importer.note_progress(
                one.family.founder, {**note, "held": {name: counts[name] for name in one.holders}}
            )

    def _import_family(self, family: Family, counts: dict[str, int], last: Json) -> _Progress:
        progress, in_store = _Progress(family), StoredTurns()
        if sessions := sorted(family.sessions & counts.keys()):
            in_store.add(self._store.read(partial(stored_in, sessions)))
        # A fork, or a turn that is known only by its text, takes the whole file to tell what is new.
        progress.last = last if len(family.members) == 1 and in_store.has_only_prompt_ids else {}
        for member in family.members:
            if not read(member.source, self._damage, partial(self._import_transcript, progress, in_store)):
                progress.is_complete = False
        return progress

    def _import_transcript(self, progress: _Progress, in_store: StoredTurns, transcript: Transcript) -> bool:
        """Whether nothing in it is left for a later run."""
        header, importer, start = transcript.header, self._importer, progress.last.get("offset")
        branch = transcript.back_to(lambda offset, _entry: offset == start)
        turns, is_held = _finished_turns(exchanges_in(branch, importer.removals))
        if turns and turns[0].prompts[0] == start:
            progress.turns = progress.last["before"]
            importer.already_present += progress.turns
        progress.last = {}
        turns = [turn for turn in turns if self._is_first_meeting(turn, progress.family, transcript)]
        # Only now, so that a fork in another folder does not bring these turns in either.
        settings = self._settings.replace(cwd=Path(header.cwd))
        if why_nothing_is_stored(settings, importer.choices):
            return False
        if header.forked_from:  # its first turns may be stored under a session of which no file is left
            inherited = [turn.correlation_id or turn.prompt_id for turn in turns if turn.asked_at <= header.start]
            in_store.add(self._store.read(partial(stored_with, inherited)))
        stored = in_store.match(transcript, turns)
        self._mend_dates({stored[turn.prompt_id]: turn for turn in turns if turn.prompt_id in stored})
        missing = self._missing(progress, in_store, transcript, turns, stored, settings)
        for batch in batches(missing, TURNS_IN_A_TRANSACTION):
            importer.add(batch, settings)
        return not is_held

    def _missing(
        self,
        progress: _Progress,
        in_store: StoredTurns,
        transcript: Transcript,
        turns: list[Exchange],
        stored: Mapping[str, Stored],
        settings: Settings,
    ) -> Iterator[Turn]:
        session, importer, sub_agents = transcript.header.id, self._importer, SubAgents(transcript)
        past = self._store.read(lambda tables: {one.prompt_id for one in turns if self._is_past(tables, session, one)})
        for turn in turns:
            known, before = stored.get(turn.prompt_id), progress.turns
            if turn.asked_at < self._selection.since or importer.choices.forbid(turn.asked_at, turn.ended_at):
                continue
            if known and not (turn.has_gone_on and turn.ended_at > known.ended_at):
                importer.already_present += 1
            elif turn.prompt_id in past:
                continue
            else:
                ids = (known.session, known.turn_id) if known else (session, in_store.id_for(session, turn))
                if importer.only_counts:
                    yield Turn(*ids, "", "")
                elif importer.allows(said := sub_agents.add_work(turn.turn(transcript.entry_at, *ids), turn), settings):
                    yield said
                else:
                    continue
            progress.turns += 1
            progress.holders.add(known.session if known else session)
            progress.last = {"offset": turn.prompts[0], "before": before} if len(progress.family.members) == 1 else {}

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

        self._importer.corrected += len(late)
        if late and not self._importer.is_dry:
            self._store.write(work)

    def _is_past(self, tables: Tables, session: str, turn: Exchange) -> bool:
        ids = filter(None, (turn.prompt_id, turn.correlation_id, *turn.later_ids))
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


def _finished_turns(turns: list[Exchange]) -> tuple[list[Exchange], bool]:
    """And whether the last was held back for a retry that may yet come.

    One that is still being answered is left for a later run.
    """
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

    @property
    def stamp(self) -> str:
        """Differs once a file has changed."""
        return fingerprint(json.dumps([member.source for member in self.members]).encode())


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
