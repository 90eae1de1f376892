"""Facts, kept in a store that can only append.

A fact is one triple with a subject of its own. Removing it appends the same subject and text under REMOVED. Nothing is
ever rewritten, so concurrent writers lose nothing, and a text that is added again is a new fact.
"""

from __future__ import annotations

import re
import secrets
import time
from dataclasses import dataclass
from datetime import datetime, timezone

from .. import clock
from ..errors import DkgError
from ..node import rdf
from ..node.assets import Asset, append
from ..node.client import Node
from ..settings import Settings
from ..text import Json
from . import witness
from .edits import TARGETS, BadEditError, Edit, loosely
from .erased import between_erases
from .index.entries import FACT, Entry, Removal, id_by_text, short_id
from .mirror import own_writes
from .mirror.location import facts_place
from .namespace import NAMESPACE

REMOVED = f"{NAMESPACE}removed"
UPSTREAM = "urn:hermes:content"
"""OriginTrail's Hermes provider gives all facts of a target one subject, and starts each text with "[target]"."""
PREDICATES = [*(NAMESPACE + target for target in TARGETS), UPSTREAM]
DEFAULT_MEMORY = Asset("agent-context", "memory")
"""All agents share the turns, so those with another graph or asset for their facts keep their removals here too."""


@dataclass(frozen=True)
class Fact:
    subject: str
    target: str
    text: str

    def quad(self, predicate: str) -> dict[str, str]:
        return {"subject": self.subject, "predicate": predicate, "object": rdf.literal(self.text)}

    @classmethod
    def in_entry(cls, entry: Entry) -> Fact:
        return cls(entry.subject, entry.predicate.removeprefix(NAMESPACE), entry.text)

    def entry(self, place: str) -> Entry:
        key = short_id(self.subject) if self.subject.startswith(NAMESPACE) else id_by_text(self.text)
        stamp = re.match(rf"{NAMESPACE}fact:(\d{{13}})-", self.subject)
        date = clock.iso_stamp(datetime.fromtimestamp(int(stamp[1]) / 1000, timezone.utc)) if stamp else ""
        return Entry(FACT, place, key, self.text, date=date, subject=self.subject, predicate=NAMESPACE + self.target)

    @property
    def removal(self) -> Removal:
        return Removal(short_id(self.subject), self.text)


class Facts:
    def __init__(self, settings: Settings, node: Node) -> None:
        self._settings, self._node = settings, node
        self._asset = Asset(settings.context_graph, settings.memory_assertion)

    def read(self) -> tuple[list[Fact], list[str]]:
        """The facts in force, newest first, and the text of every removed one."""
        predicates = ", ".join(f"<{predicate}>" for predicate in PREDICATES)
        rows = self._select(self._asset, f"?p IN ({predicates})")
        if self._asset != DEFAULT_MEMORY:
            rows += self._select(DEFAULT_MEMORY, "false")
        removals = [row for row in rows if row["p"] == REMOVED]
        subjects, texts = {row["s"] for row in removals}, {loosely(row["text"]) for row in removals}

        def in_force(fact: Fact) -> bool:
            # Upstream's provider writes what it has read back again, under any agent's name.
            is_ours = fact.subject.startswith(NAMESPACE)
            return fact.subject not in subjects if is_ours else loosely(fact.text) not in texts

        stated = (fact_of(row) for row in rows if row["p"] != REMOVED)
        return sorted(filter(in_force, stated), key=_age, reverse=True), list(texts)

    def apply(self, edit: Edit) -> Json:
        with between_erases(self._settings.account):
            return self._apply(edit)

    def _apply(self, edit: Edit) -> Json:
        facts = [fact for fact in self.read()[0] if edit.target in (None, fact.target)]
        old = edit.displaced_among([fact.text for fact in facts])
        gone = [fact for fact in facts if fact.text in old]
        texts = list(dict.fromkeys(fact.text for fact in gone))
        if edit.action == "remove" and not gone and not edit.is_queued:
            raise DkgError("No fact contains that text. Find its wording with memory_search.")
        # Nobody sees the result of a queued removal, so one that fits several facts takes none of them.
        if (edit.action == "replace" or edit.is_queued) and edit.is_ambiguous_among(texts):
            raise BadEditError(f"{len(texts)} facts contain old_text. Give the whole text of one, such as: {texts[:5]}")
        target = edit.target or (gone[0].target if gone else "memory")
        kept = {fact.text for fact in set(facts).difference(gone) if fact.target == target}
        added = []
        if edit.action != "remove" and edit.content not in kept:
            subject = f"{NAMESPACE}fact:{time.time_ns() // 1_000_000}-{secrets.token_hex(6)}"
            added = [Fact(subject, target, edit.content)]
        self.write(added, gone)
        entries = len(kept) + len(added)
        return {"success": True, "action": edit.action, "target": target, "entries": entries, "removed": texts}

    def write(self, added: list[Fact], gone: list[Fact]) -> None:
        removals = [fact.quad(REMOVED) for fact in gone]
        try:
            append(self._node, self._asset, [*removals, *(fact.quad(NAMESPACE + fact.target) for fact in added)])
        except DkgError as error:
            if error.status != 409:
                raise
            raise DkgError(
                f"The asset {self._asset.name} was sealed or shared, and takes no more facts. "
                f"The operator can name a new one in {self._settings.role}_memory_assertion.",
                409,
            ) from None
        entries, hidden = [fact.entry(facts_place(self._asset)) for fact in added], [fact.removal for fact in gone]
        for fact in added:
            witness.note(self._settings.account, self._node, self._asset, fact.subject)
        own_writes.record_edit(self._settings, self._asset, entries, hidden)
        if self._asset == DEFAULT_MEMORY:
            return
        try:
            append(self._node, DEFAULT_MEMORY, removals)
            own_writes.record_edit(self._settings, DEFAULT_MEMORY, [], hidden)
        except DkgError as error:
            if error.status != 409:  # A sealed default is the usual reason to have another memory.
                raise DkgError(
                    f"The edit was made, but other agents may still recall turns about it. {error}"
                ) from None

    def _select(self, asset: Asset, condition: str) -> list[dict[str, str]]:
        sparql = f"SELECT ?s ?p ?text WHERE {{ ?s ?p ?text FILTER(?p = <{REMOVED}> || ({condition})) }}"
        return self._node.select(sparql, *asset)


def fact_of(row: dict[str, str]) -> Fact:
    if row["p"] != UPSTREAM:
        return Fact(row["s"], row["p"].removeprefix(NAMESPACE), row["text"])
    target = "user" if row["text"].startswith("[user]\n") else "memory"
    return Fact(row["s"], target, row["text"].removeprefix(f"[{target}]\n"))


def _age(fact: Fact) -> tuple[str, str]:
    return fact.subject if fact.subject.startswith(NAMESPACE) else "", fact.text
