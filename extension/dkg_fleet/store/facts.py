"""Facts, kept in a store that can only append.

A fact is one triple with a subject of its own, which holds its date and its project, so it is never read without them.
Removing it appends the same subject and text under REMOVED. Nothing is ever rewritten, so concurrent writers lose
nothing, and a text that is added again is a new fact.
"""

from __future__ import annotations

import re
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote, unquote

from ..projects import is_in_project
from ..settings import Settings
from ..shared import clock, rdf
from ..shared.client import Asset, Node, append
from ..shared.errors import DkgError
from ..shared.text import Json
from ..sync.mirror import own_writes
from ..sync.mirror.location import facts_place
from . import canary
from .edits import TARGETS, Edit, loosely
from .erased import between_erases
from .index.entries import FACT, NAMED, REACH, Entry, Origin, Removal, id_by_text, short_id
from .namespace import NAMESPACE

REMOVED = f"{NAMESPACE}removed"
HIDES_QUOTES_UNTIL = f"{NAMESPACE}hidesQuotesUntil"
REMOVALS = {REMOVED: NAMED, HIDES_QUOTES_UNTIL: REACH}
NEVER = clock.iso_stamp(clock.at(0))
UPSTREAM = "urn:hermes:content"
"""OriginTrail's Hermes provider gives all facts of a target one subject, and starts each text with "[target]"."""
PREDICATES = [*(NAMESPACE + target for target in TARGETS), UPSTREAM]
DEFAULT_MEMORY = Asset("agent-context", "memory")
"""All agents share the turns, so those with another graph or asset for their facts keep their removals here too."""
_SUBJECT = re.compile(rf"{NAMESPACE}fact:(?P<ms>\d{{13}})-[^@]*(?:@(?P<project>.*))?")
_REST_OF_THE_TURN_SECONDS = 3600  # the turn that removes a fact often quotes it, and is stored later


@dataclass(frozen=True)
class Fact:
    subject: str
    target: str
    text: str

    @classmethod
    def new(cls, target: str, text: str, project: str, ms: int) -> Fact:
        place = f"@{quote(project)}" if project else ""
        return cls(f"{NAMESPACE}fact:{ms:013}-{secrets.token_hex(6)}{place}", target, text)

    @property
    def project(self) -> str:
        return project_in(self.subject)

    def quad(self, predicate: str) -> dict[str, str]:
        return {"subject": self.subject, "predicate": predicate, "object": rdf.literal(self.text)}

    @classmethod
    def in_entry(cls, entry: Entry) -> Fact:
        return cls(entry.subject, entry.predicate.removeprefix(NAMESPACE), entry.text)

    def entry(self, place: str) -> Entry:
        key = short_id(self.subject) if self.subject.startswith(NAMESPACE) else id_by_text(self.text)
        date = clock.iso_stamp(clock.at(moment)) if (moment := date_in(self.subject)) else ""
        entry = Entry(FACT, place, key, self.text, date=date, origin=Origin(self.project))
        return entry._replace(subject=self.subject, predicate=NAMESPACE + self.target)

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
        gone = displaced_by(edit, facts, self._settings)
        if edit.action == "remove" and not gone and not edit.is_queued:
            raise DkgError("No fact contains that text. Find its wording with memory_search.")
        target = edit.target or (gone[0].target if gone else "memory")
        project = "" if edit.everywhere or target == "user" else edit.project or (gone[0].project if gone else "")
        remaining = (fact for fact in set(facts).difference(gone) if fact.target == target)
        kept = {fact.text for fact in recalled_in(project, remaining, self._settings)}
        is_new = edit.action != "remove" and edit.content not in kept
        added = [Fact.new(target, edit.content, project, edit.made_at or clock.unix_ms(clock.now()))] * is_new
        self.write(added, gone, hides_quotes=edit.action == "remove")
        removed = list(dict.fromkeys(fact.text for fact in gone))
        result = {"action": edit.action, "target": target, "entries": len(kept) + len(added), "removed": removed}
        return {"success": True, **result, **({"project": project} if added and project else {})}

    def write(self, added: list[Fact], gone: list[Fact], *, hides_quotes: bool) -> None:
        until = end_of_this_turn() if hides_quotes else NEVER
        reaches = [reach_quad(fact.removal, until) for fact in gone]
        removals = [*(fact.quad(REMOVED) for fact in gone), *reaches]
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
        entries = [fact.entry(facts_place(self._asset)) for fact in added]
        hidden = [one for fact in gone for one in (fact.removal, reach_of(fact.removal, until))]
        for fact in added:
            canary.note(self._settings.account, self._node, self._asset, fact.subject)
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


def displaced_by(edit: Edit, facts: list[Fact], settings: Settings) -> list[Fact]:
    """The one fact that the edit names, with its copies. Another project's counts only where it could be recalled."""
    may_reach_all = edit.is_exact or settings.recall_from == "all"
    for among in (recalled_in(edit.project, facts, settings), facts if may_reach_all else []):
        if texts := edit.displaced_among([fact.text for fact in among]):
            displaced = [fact for fact in among if fact.text in texts]
            edit.require_one_among(fact.text for fact in displaced)
            return displaced
    return []


def recalled_in(project: str, facts: Iterable[Fact], settings: Settings) -> list[Fact]:
    """The project's own facts, and those that hold everywhere."""
    is_own = cache(lambda stored: not stored or is_in_project(stored, project, settings.home))
    return [fact for fact in facts if is_own(fact.project)]


def end_of_this_turn() -> str:
    return clock.iso_stamp(clock.at(time.time() + _REST_OF_THE_TURN_SECONDS))


def reach_quad(removal: Removal, until: str) -> dict[str, str]:
    return {"subject": removal.reach_subject, "predicate": HIDES_QUOTES_UNTIL, "object": rdf.literal(until)}


def reach_of(removal: Removal, until: str) -> Removal:
    return Removal(short_id(removal.reach_subject), until, REACH)


def removal_in(subject: str, predicate: str, text: str) -> Removal:
    """From a triple whose predicate is one of REMOVALS."""
    return Removal(short_id(subject), text, REMOVALS[predicate])


def project_in(subject: str) -> str:
    found = _SUBJECT.fullmatch(subject)
    return unquote(found["project"] or "") if found else ""


def date_in(subject: str) -> float | None:
    """In Unix seconds."""
    found = _SUBJECT.fullmatch(subject)
    return int(found["ms"]) / 1000 if found else None


def fact_of(row: dict[str, str]) -> Fact:
    if row["p"] != UPSTREAM:
        return Fact(row["s"], row["p"].removeprefix(NAMESPACE), row["text"])
    target = "user" if row["text"].startswith("[user]\n") else "memory"
    return Fact(row["s"], target, row["text"].removeprefix(f"[{target}]\n"))


def _age(fact: Fact) -> tuple[str, str]:
    return fact.subject if fact.subject.startswith(NAMESPACE) else "", fact.text
