"""The assets of a node that copy the store: how each is listed, taken in, and written."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial

from ..batching import batches
from ..capture.known_secrets import known_secrets
from ..capture.masking import masked
from ..settings import Settings
from ..shared import clock, rdf
from ..shared.client import Node
from ..shared.connections import agent_name
from ..shared.rdf import Quad
from ..store.entries import TRIPLE, Entry, key_of, short_id
from ..store.facts import PREDICATES, UPSTREAM, fact_entry, target_of, triple_entry
from ..store.intake import Intake, masked_entry
from ..store.places import NAMESPACE, TURNS_PLACE, asset_in
from ..store.removals import apply_earlier_removals, bury, bury_id, hide
from ..store.replication import Holdings
from ..store.tables import Tables
from ..store.tombstones import Tombstones
from ..store.turns import rank_of
from . import chat, reading
from .anchors import ANCHORS, AUTHOR, CHAT, DKG, EVERY_TRIPLE, FORGOTTEN_MARK, HIDDEN_MARK, anchors_in, patterns_of

REMOVED = f"{NAMESPACE}removed"
"""With it, releases 1.0.0 and 1.1.0 removed a fact: by its subject and its text."""

_ITEMS_IN_A_BATCH = 500

Taking = Callable[[Intake, Holdings], None]
"""Puts into the store what has been read."""


class Part(ABC):
    def __init__(self, place: str, node: Node, agents: Sequence[Settings]) -> None:
        self.place, self.asset, self._node, self._agents = place, asset_in(place), node, agents

    def listing(self) -> Iterator[Quad]:
        """Its anchors."""
        for predicate, pattern in zip(ANCHORS[self.place], patterns_of(self.place)):
            yield from ((subject, predicate, "") for subject in reading.subjects(self._node, self.asset, pattern))

    @abstractmethod
    def read(self, unknown: list[Quad]) -> Iterator[Taking]:
        """What these anchors are of, in batches."""

    @abstractmethod
    def quads_of(self, entry: Entry) -> list[Quad]: ...

    def residue(self, _stale: set[int]) -> list[Quad]:
        """What the store cannot make again, and a rewrite has to keep."""
        return []

    @cached_property
    def _secrets(self) -> list[str]:
        return known_secrets(self._agents[0])

    def _safe(self, entry: Entry) -> Entry:
        name, names = agent_name(*entry.origin[1:]), [agent.name for agent in self._agents]
        return masked_entry(entry._replace(owner=name if name in names else names[0]), self._secrets)

    def _matching(self, pattern: str) -> Iterator[Quad]:
        return reading.quads_about(self._node, self.asset, reading.subjects(self._node, self.asset, pattern))


class FactsPart(Part):
    def listing(self) -> Iterator[Quad]:
        return self._matching(EVERY_TRIPLE)

    def read(self, unknown: list[Quad]) -> Iterator[Taking]:
        if removals := [quad for quad in unknown if quad[1] == REMOVED]:
            yield partial(self._take_removals, removals)
        for batch in batches((quad for quad in unknown if quad[1] != REMOVED), _ITEMS_IN_A_BATCH):
            yield partial(self._take, {quad: self._safe(self._entry_of(quad)) for quad in batch})

    def quads_of(self, entry: Entry) -> list[Quad]:
        if entry.kind == TRIPLE:
            return [(entry.subject, entry.predicate, entry.text)]
        if entry.subject.startswith(NAMESPACE):
            return [(entry.subject, entry.predicate, chat.fitting(entry.text))]
        return [(entry.subject, UPSTREAM, chat.fitting(f"[{target_of(entry)}]\n{entry.text}"))]

    def _entry_of(self, quad: Quad) -> Entry:
        subject, predicate, text = *quad[:2], rdf.text_of(quad[2])
        if predicate not in PREDICATES:
            return triple_entry(self.place, quad)
        if predicate != UPSTREAM:
            return fact_entry(self.place, subject, predicate.removeprefix(NAMESPACE), text)
        target = "user" if text.startswith("[user]\n") else "memory"
        return fact_entry(self.place, subject, target, text.removeprefix(f"[{target}]\n"))

    def _take_removals(self, quads: list[Quad], intake: Intake, held: Holdings) -> None:
        removals = [(short_id(subject), masked(rdf.text_of(term), self._secrets)) for subject, _removed, term in quads]
        apply_earlier_removals(intake.tables, removals)
        held.add(anchors_in(self.place, quads), 0, is_stale=True)

    def _take(self, found: Mapping[Quad, Entry], intake: Intake, held: Holdings) -> None:
        for quad, entry in found.items():
            held.add(anchors_in(self.place, [quad]), entry.key, is_stale=intake.take(entry) is None)


class NotesPart(Part):
    def read(self, unknown: list[Quad]) -> Iterator[Taking]:
        """An origin is read with its turn."""
        return (partial(self._take, batch) for batch in batches(unknown, _ITEMS_IN_A_BATCH))

    def quads_of(self, entry: Entry) -> list[Quad]:
        return chat.notes_of(entry)

    def residue(self, _stale: set[int]) -> list[Quad]:
        found = self._matching(f"{EVERY_TRIPLE} FILTER(!STRSTARTS(STR(?p), {rdf.quoted(NAMESPACE)}))")
        return [quad for quad in found if not quad[1].startswith(NAMESPACE)]

    def _take(self, quads: list[Quad], intake: Intake, held: Holdings) -> None:
        tables = intake.tables
        for quad in quads:
            turn_id = short_id(quad[0])
            if quad[1] == FORGOTTEN_MARK:
                bury_id(tables, turn_id)
            elif quad[1] == HIDDEN_MARK:
                hide(tables, filter(None, [tables.get(TURNS_PLACE, turn_id)]))
            is_gone = bool(Tombstones(tables).fate_of_ids(turn_id))
            held.add(anchors_in(self.place, [quad]), key_of(TURNS_PLACE, turn_id), is_stale=is_gone)


class TurnsPart(Part):
    def read(self, unknown: list[Quad]) -> Iterator[Taking]:
        """Oldest first, since ranking goes by a turn's neighbours."""
        dated = sorted(pair for batch in batches(unknown, _ITEMS_IN_A_BATCH) for pair in self._dated(batch))
        for batch in batches((quad for _date, quad in dated), _ITEMS_IN_A_BATCH):
            turns = chat.read_turns(self._node, [quad[0] for quad in batch])
            yield partial(self._take, batch, [turn._replace(entry=self._safe(turn.entry)) for turn in turns])

    def quads_of(self, entry: Entry) -> list[Quad]:
        return chat.quads_of(entry)

    def residue(self, stale: set[int]) -> list[Quad]:
        """A node that has a language model extracts entities from messages and from whole sessions."""
        ours = ", ".join(f"<{predicate}>" for predicate in chat.OF_MESSAGES_AND_SESSIONS)
        is_extra = " || ".join(f"STRSTARTS(STR(?s), {rdf.quoted(start)})" for start in (f"{CHAT}msg:", chat.SESSION))
        is_other = f"!STRSTARTS(STR(?s), {rdf.quoted(CHAT)})"
        found = self._matching(f"{EVERY_TRIPLE} FILTER({is_other} || (?p NOT IN ({ours}) && ({is_extra})))")
        quads = [one for one in found if not (one[0].startswith(CHAT) and one[1] in chat.OF_MESSAGES_AND_SESSIONS)]

        def is_stale(iri: str) -> bool:
            return (
                key_of(iri.removeprefix(chat.SESSION)) if iri.startswith(chat.SESSION) else key_of(iri, AUTHOR)
            ) in stale

        mentions = [(subject, is_stale(term)) for subject, predicate, term in quads if predicate == f"{DKG}mentionedIn"]
        gone = {subject for subject, is_gone in mentions if is_gone} - {
            subject for subject, is_gone in mentions if not is_gone
        }
        gone |= {subject for subject, predicate, term in quads if predicate == f"{DKG}extractedFrom" and is_stale(term)}
        gone |= {term for subject, predicate, term in quads if predicate == f"{DKG}contains" and subject in gone}
        return [quad for quad in quads if not any(one in gone or is_stale(one) for one in (quad[0], quad[2]))]

    def _dated(self, anchors: list[Quad]) -> Iterator[tuple[float, Quad]]:
        found = reading.quads_about(self._node, self.asset, (quad[0] for quad in anchors), only=chat.DATE)
        dates = {subject: clock.unix_seconds(rdf.text_of(term)) or 0 for subject, _date, term in found}
        return ((dates.get(quad[0], 0), quad) for quad in anchors)

    def _take(self, batch: list[Quad], turns: list[chat.NodeTurn], intake: Intake, held: Holdings) -> None:
        for found, quads, is_forgotten in turns:
            if is_forgotten:
                bury(intake.tables, found)
            known = intake.take(found)
            is_stale = known is None or not self._reconcile(intake.tables, held, known, found)
            held.add(anchors_in(self.place, quads), found.key, found.session, is_stale=is_stale)
        held.add(anchors_in(self.place, batch), 0)  # also those that belong to no turn, so that they are not read again

    def _reconcile(self, tables: Tables, held: Holdings, known: Entry, found: Entry) -> bool:
        """Whether the node's copy can stay. It cannot if it is a second one, or got less far than ours."""
        other_messages = set(chat.messages_of(known)).difference(chat.messages_of(found))
        if other_messages and held.has_all([key_of(subject, AUTHOR) for subject in other_messages]):
            return False
        is_further = "state" not in known.details or rank_of(found) > rank_of(known)
        details = {**known.details, **found.details} if is_further else {**found.details, **known.details}
        details = {key: value for key, value in details.items() if key != chat.MESSAGES}
        merged = known._replace(
            reply=found.reply if is_further else known.reply,
            origin=known.origin if any(known.origin) else found.origin,
            details={**details, **{key: found.details[key] for key in found.details.keys() & {chat.MESSAGES}}},
        )
        tables.put(merged)
        return rank_of(found) == rank_of(merged)
