"""The work of prime_history: store each past turn that the node lacks."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ...._engine.module import Outcome
from ...._runtime.choices import Choices
from ...._runtime.errors import DkgError
from ...._runtime.memory.channel import Channel
from ...._runtime.memory.consent import is_past, why_nothing_is_stored
from ...._runtime.memory.erased import Erased, between_erases
from ...._runtime.memory.known_secrets import known_secrets
from ...._runtime.memory.turn_notes import Origin
from ...._runtime.memory.turns import RETRY_SECONDS, Turn
from ...._runtime.settings import Settings, understood
from ...._runtime.text import Json
from ...._runtime.transcripts.damage import Damage
from ...._runtime.transcripts.places import Places
from ...._runtime.transcripts.selection import Selection
from ...._runtime.transcripts.transcript import Transcript, read
from ...._runtime.transcripts.turns import Exchange, exchanges_in
from ..machine import PrimeAdapterFiles
from .families import Family, find_families
from .ledger import Ledger
from .matching import StoredTurns
from .store import Store

_MOST_REFUSALS_IN_A_ROW = 3
_NOTHING_IMPORTED = {"changed": False, "imported": 0, "already_present": 0}


@dataclass
class _Progress:
    """Of one family."""

    family: Family
    turns: int = 0
    holders: set[str] = field(default_factory=set)  # the node's sessions that have those turns
    is_complete: bool = True


class Importer:
    def __init__(
        self, installed: PrimeAdapterFiles, given: Json | None, selection: Selection, damage: Damage, check_mode: bool
    ) -> None:
        """`given` is the role's config, which in check mode is not on the host yet."""
        layout, keys = installed.layout, understood({**installed.config_in_force, **(given or {})})
        node = installed.node() if installed.exists and given is None else installed.wanted_node(given or {})
        self._settings = Settings("prime_adapter", layout.config, layout.state, {}, layout.account.home, **keys)
        self._choices, self._secrets = Choices.read(self._settings.account), known_secrets(self._settings, node)
        self._erased = Erased()  # read once no erase can be running
        self._store, self._ledger = Store(node), Ledger(installed)
        self._selection, self._damage, self._check_mode = selection, damage, check_mode
        self._imported = self._already_present = self._refusals_in_a_row = 0
        self._refusal: DkgError | None = None
        self._founder_of: dict[str, str] = {}  # by prompt id, for the turns met so far

    def run(self, places: Places, *, may_wait: bool) -> Outcome:
        """With `may_wait`, a node that cannot be asked at all is a warning and no failure."""
        if self._choices.current_pause or not self._settings.store_turns:
            cause = "the developer has paused storing" if self._settings.store_turns else "store_turns is false"
            return Outcome(dict(_NOTHING_IMPORTED), [f"No past session was imported: {cause}."])
        families = find_families(places.sessions(), self._selection, self._damage)
        try:
            if families and may_wait:
                self._store.require_answer()
        except DkgError as error:
            warning = f"The import of past sessions waits for a later run. {error}"
            return Outcome(dict(_NOTHING_IMPORTED), [warning])
        try:
            with between_erases(self._settings.account):
                self._erased = Erased.read(self._settings.account)
                self._import_all(families)
        except DkgError as error:
            self._refusal = error
        result = {"changed": self._imported > 0, "imported": self._imported, "already_present": self._already_present}
        failure = f"{self._refusal} The next run goes on where this one stopped." if self._refusal else None
        return Outcome(result, self._damage.warnings(), failure)

    def _import_all(self, families: list[Family]) -> None:
        counts = self._store.counts() if families else {}
        done = []
        for family in families:
            turns = self._ledger.turns_if_unchanged(family.founder, family.stamp(self._selection), counts)
            if turns is None:
                done.append(self._import_family(family, counts))
            else:
                self._already_present += turns
        if self._check_mode:
            return
        counts = self._store.counts() if self._imported else counts
        for one in done:
            if one.is_complete and one.holders <= counts.keys():
                held = {session: counts[session] for session in one.holders}
                self._ledger.record(one.family.founder, one.family.stamp(self._selection), one.turns, held)
        if self._selection.is_everything:
            self._ledger.keep_only(family.founder for family in families)
        self._ledger.save()

    def _import_family(self, family: Family, counts: dict[str, int]) -> _Progress:
        progress, on_node = _Progress(family), StoredTurns()
        on_node.add(self._store.in_sessions(sorted(family.sessions & counts.keys())))
        for member in family.members:
            if not read(member.source, self._damage, partial(self._import_transcript, progress, on_node)):
                progress.is_complete = False
        return progress

    def _import_transcript(self, progress: _Progress, on_node: StoredTurns, transcript: Transcript) -> bool:
        """Whether nothing in it is left for a later run."""
        header = transcript.header
        turns, is_held = _finished_turns(transcript)
        turns = [turn for turn in turns if self._is_first_meeting(turn, progress.family, transcript)]
        # Only now, so that a fork in another folder does not bring these turns in either.
        settings = replace(self._settings, cwd=Path(header.cwd))
        if why_nothing_is_stored(settings, self._choices):
            return False
        if header.forked_from:  # its first turns may be stored under a session of which no file is left
            inherited = (turn for turn in turns if turn.asked_at <= header.start)
            on_node.add(self._store.with_ids(turn.correlation_id or turn.prompt_id for turn in inherited))
        stored, missing = on_node.match(transcript, turns), {}
        for turn in turns:
            if turn.prompt_id not in stored and self._is_past(header.id, turn):
                continue
            if turn.asked_at >= self._selection.since and not self._choices.forbid(turn.asked_at, turn.ended_at):
                progress.turns += 1
                progress.holders.add(stored[turn.prompt_id].session if turn.prompt_id in stored else header.id)
                if turn.prompt_id in stored:
                    self._already_present += 1
                else:
                    missing[on_node.id_for(header.id, turn)] = turn
        if self._check_mode:
            self._imported += len(missing)
            return not is_held
        self._store.note_origin(header.id, missing, Origin.of(settings))
        sent = [self._send(turn.turn(transcript.entry_at, header.id, turn_id)) for turn_id, turn in missing.items()]
        return all(sent) and not is_held

    def _is_past(self, session: str, turn: Exchange) -> bool:
        session, ids = Channel.of("prime").session_prefix + session, filter(None, (turn.prompt_id, turn.correlation_id))
        is_named = any(is_past(self._settings, self._erased, session, one, turn.ended_at) for one in ids)
        return is_named or self._erased.may_have_been_stored_as(turn.asked_at, turn.ended_at)

    def _is_first_meeting(self, turn: Exchange, family: Family, transcript: Transcript) -> bool:
        """Two unrelated sessions that a script starts can have the same prompt in the same millisecond."""
        founder = self._founder_of.get(turn.prompt_id)
        if founder == family.founder or (founder and transcript.header.forked_from):
            return False
        self._founder_of[turn.prompt_id] = family.founder
        return True

    def _send(self, turn: Turn) -> bool:
        """A turn that the node trips over must not block those behind it."""
        try:
            is_new = self._store.persist(turn.body(self._secrets))
        except DkgError as error:
            self._refusal = error
            self._refusals_in_a_row += 1
            if self._refusals_in_a_row == _MOST_REFUSALS_IN_A_ROW:
                raise
            self._store.require_answer()
            return False
        self._refusals_in_a_row = 0
        self._imported += is_new
        self._already_present += not is_new
        return True


def _finished_turns(transcript: Transcript) -> tuple[list[Exchange], bool]:
    """And whether the last was held back for a retry that may yet come.

    The node never rewrites a turn's text, so one that is still being answered is left for a later run.
    """
    turns = exchanges_in(transcript.branch())
    is_held = bool(turns) and turns[-1].may_be_retried and time.time() - turns[-1].ended_at < RETRY_SECONDS
    if is_held or (turns and turns[-1].is_running):
        turns.pop()
    return [turn for turn in turns if not turn.was_called_off], is_held
