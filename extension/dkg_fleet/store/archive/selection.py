"""Which quads and queued writes a scope removes. Whatever is not named here is kept."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ...capture.turns import TURNS
from ...shared.client import Asset
from ...sync.team.graph import Statement
from ..erased import Erased
from ..facts import REMOVALS, date_in
from ..index.entries import TURN, Entry, Removal, short_id
from ..namespace import NAMESPACE
from ..turn_notes import FORGOTTEN, NOTES, subject_of
from . import chat
from .contents import Contents, fact_in
from .queues import Queued, Reply, reply_of
from .scope import EraseScope
from .snapshot import Quad, texts


class Selection:
    def __init__(
        self, scope: EraseScope, contents: Contents, queued: list[Queued], erased: Erased, closed: set[Asset]
    ) -> None:
        """Adds to `erased` what must not come back. The `closed` assets cannot be rewritten."""
        self._scope, self._contents, self._erased, self._closed = scope, contents, erased, closed
        self._subjects: dict[Asset, set[str]] = {TURNS: set(), NOTES: set()}
        self._quads: dict[Asset, set[Quad]] = {}
        self._needed_notes: set[str] = set()
        self._replies: set[Reply] = set()
        self.turns = self.facts = 0
        self.files: list[Path] = []
        self.hidden = 0  # turns that stay, since nobody has named them
        self.to_mark: list[str] = []
        """Those of them that only a removal hides. It goes with its fact, so they would be back."""
        erased.add_cutoffs(scope.cutoffs)
        self._choose_turns()
        self._choose_queued(queued)
        self._choose_notes()
        self._choose_facts()

    @property
    def assets(self) -> list[Asset]:
        """Those that lose something."""
        return [asset for asset in self._contents.snapshots if self._subjects.get(asset) or self._quads.get(asset)]

    def kept(self, asset: Asset) -> Iterator[list[Quad]]:
        subjects, quads = self._subjects.get(asset, set()), self._quads.get(asset, set())
        for subject, properties in self._contents.snapshots[asset].subjects():
            if subject not in subjects:
                own = ((subject, predicate, value) for predicate, value in properties if value not in subjects)
                yield from ([quad] for quad in own if quad not in quads)

    def kept_of_late(self, late: list[Quad]) -> Iterator[list[Quad]]:
        """All that has arrived since the choice was made, but for a new reply to a turn that goes."""
        gone = self._subjects[TURNS]
        changes = {subject for subject, predicate, value in late if predicate == chat.UPDATES and value in gone}
        return ([quad] for quad in late if quad[0] not in changes)

    def _choose_turns(self) -> None:
        gone, needed, thinned = self._subjects[TURNS], set(), set()
        is_all = self._scope.what == "all"
        for turn in self._contents.turns():
            if TURNS not in self._closed and self._takes(turn):
                self.turns += 1
                self._replies.add(reply_of(turn.record["session"], turn.record["reply"]))
                gone.update(turn.parts + turn.shared)
                thinned.update(turn.shared[-1:])
            else:
                needed.update(turn.shared + turn.parts * is_all)
                self._needed_notes.add(subject_of(*turn.key))
        if is_all and TURNS not in self._closed:
            gone.update(subject for subject, _properties in self._contents.snapshots[TURNS].subjects())
        elif gone:
            gone.update(list(self._derived_from(gone, thinned)))
        gone -= needed

    def _takes(self, turn: chat.StoredTurn) -> bool:
        if self._scope.what != "forgotten":
            return self._scope.covers(turn.agent, turn.latest)
        record = turn.record
        if "forgotten" in record or self._erased.has_turn(*turn.key):
            self._erased.add_turn(*turn.key, turn.latest)
            return True
        if "hidden" in record:
            self.hidden += 1
        elif self._contents.forgotten.hides_by_text(chat.entry_of(record)):
            self.hidden += 1
            self.to_mark.append(subject_of(*turn.key))
        return False

    def _derived_from(self, gone: set[str], sessions: set[str]) -> Iterator[str]:
        """A node that has a language model extracts entities from messages and from whole sessions."""
        for subject, properties in self._contents.snapshots[TURNS].subjects():
            mentions = texts(properties, f"{chat.DKG}mentionedIn")
            if mentions and gone.issuperset(mentions):
                yield subject
            if sessions.intersection(texts(properties, f"{chat.DKG}extractedFrom")):
                yield from (subject, *texts(properties, f"{chat.DKG}contains"))

    def _choose_queued(self, queued: list[Queued]) -> None:
        for one in queued:
            if self._takes_queued(one) or (one.is_result and one.reply in self._replies):
                self._replies.add(one.reply)
                self.files.append(one.path)
            else:
                self._needed_notes.update(subject_of(*key) for key in one.keys)

    def _takes_queued(self, one: Queued) -> bool:
        if "forget" in one.record and self._scope.what != "all":
            return False
        if self._scope.what != "forgotten":
            return (self._scope.what == "all" or bool(one.keys)) and self._scope.covers(one.agent, one.queued_at)
        if not one.keys and one.path.suffix == ".json":  # an edit that waits has not reached the node
            return False
        notes = (pair for key in one.keys for pair in self._contents.snapshots[NOTES].properties(subject_of(*key)))
        is_marked = any(predicate == FORGOTTEN for predicate, _value in notes)
        if is_marked or any(self._erased.has_turn(*key) for key in one.keys):
            for key in one.keys:
                self._erased.add_turn(*key, None)
            return True
        if one.keys and self._contents.forgotten.hides_by_text(Entry(TURN, "", "", one.text)):
            self.hidden += 1
            self.to_mark += (subject_of(*key) for key in one.keys)
        return False

    def _choose_notes(self) -> None:
        """Also those whose turns an interrupted run has taken. A teammate's fact is never erased, so its note stays."""
        if NOTES not in self._closed:
            noted = (subject for subject, _properties in self._contents.snapshots[NOTES].subjects())
            self._subjects[NOTES].update(
                one for one in noted if one not in self._needed_notes and not Statement.is_subject(one)
            )

    def _choose_facts(self) -> None:
        if self._scope.what == "expired" or (self.to_mark and NOTES in self._closed):
            return
        assets = self._contents.fact_assets
        stuck = {quad[0] for asset in self._closed.intersection(assets) for quad in self._quads_in(asset)}
        stuck |= {Removal(short_id(one), text).reach_subject for one, text in self._contents.removals if one in stuck}
        for asset in (asset for asset in assets if asset not in self._closed):
            # A fact that cannot be erased stays hidden.
            quads = (quad for quad in self._quads_in(asset) if not (quad[1] in REMOVALS and quad[0] in stuck))
            self._quads[asset] = set(filter(self._takes_quad, quads))
            self.facts += sum(1 for quad in self._quads[asset] if fact_in(quad))

    def _quads_in(self, asset: Asset) -> Iterator[Quad]:
        return self._contents.snapshots[asset].quads()

    def _takes_quad(self, quad: Quad) -> bool:
        if self._scope.what == "all":
            return self._scope.covers("", date_in(quad[0]))
        fact = fact_in(quad)
        is_taken = self._contents.is_removed(fact) if fact else quad[1] in REMOVALS
        if is_taken and quad[0].startswith(NAMESPACE):
            self._erased.add_fact(quad[0])
        return is_taken
