"""The parts of the node that the index mirrors, and how to read each."""

from __future__ import annotations

import textwrap
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Union

from ...capture.turns import TURNS
from ...shared.client import Asset, Node, part_of
from ...shared.clock import padded
from ...shared.disk import MIB
from ...shared.errors import DkgError
from ...store.facts import PREDICATES, REMOVALS, UPSTREAM, fact_of, removal_in
from ...store.index.entries import DOCUMENT, NAMED, TURN, UNSEEN, Entry, Origin, Removal, short_id
from ...store.namespace import NAMESPACE
from ...store.turn_notes import FORGOTTEN, HIDDEN, NOTES, subject_of
from .location import TURNS_PLACE, documents_place, facts_place, removals_place

SCHEMA, DKG = "http://schema.org/", "http://dkg.io/ontology/"
LARGEST_DOCUMENT = 5 * MIB
PASSAGE_LENGTH = 1000

TRIPLE_HASH = 'BIND(MD5(CONCAT(STR(?s), " ", STR(?p), " ", STR(?text))) AS ?hash)'

Row = dict[str, str]
Record = Union[Entry, Removal]


class Postponed(NamedTuple):
    """In place of the record of an item that cannot be judged yet, and so is fetched again."""

    reason: str


class Source(ABC):
    """A set of items, each of which the node names by a ?hash and finds by a subject ?s."""

    pattern: str
    order = "BIND(STR(?s) AS ?order)"
    """Binds ?order, by which the items are added."""
    counted: tuple[str, ...] = ()
    """Patterns that are far cheaper to count than the items are to sum up, if there are any."""
    counted_for_a_write = 1

    def __init__(self, place: str, graph: str, asset: str | None, view: str = "working-memory") -> None:
        self.place, self.graph, self._asset, self._view = place, graph, asset, view

    @property
    def branches(self) -> tuple[str, ...]:
        """The patterns that together give every item. Later nodes refuse a UNION with an aggregate."""
        return (self.pattern,)

    def select(self, node: Node, variables: str, pattern: str, tail: str = "") -> list[Row]:
        return node.select(f"SELECT {variables} WHERE {{ {pattern} }} {tail}", self.graph, self._asset, self._view)

    @abstractmethod
    def fetch(self, node: Node, items: Mapping[str, str]) -> Iterator[tuple[str, Record | Postponed]]:
        """`items` has the subject of each hash. Gives each record with its hash."""


class _Triples(Source):
    """Each triple is an item."""

    def fetch(self, node: Node, items: Mapping[str, str]) -> Iterator[tuple[str, Record]]:
        hashes = ", ".join(f'"{item}"' for item in items)
        pattern = f"{subjects_of(items.values())} {self.pattern} FILTER(?hash IN ({hashes}))"
        rows = {row["hash"]: row for row in self.select(node, "*", pattern)}
        return ((item, record) for item in items if item in rows for record in self.records(node, rows[item]))

    @abstractmethod
    def records(self, node: Node, row: Row) -> Iterator[Record]: ...


def _with_one_of(predicates: Iterable[str]) -> str:
    return f"VALUES ?p {{ {' '.join(f'<{predicate}>' for predicate in predicates)} }} ?s ?p ?text {TRIPLE_HASH}"


class RemovalsSource(_Triples):
    pattern = _with_one_of(REMOVALS)

    def __init__(self, asset: Asset) -> None:
        super().__init__(removals_place(asset), *asset)

    def records(self, node: Node, row: Row) -> Iterator[Record]:
        yield removal_in(row["s"], row["p"], row["text"])


class ForgottenTurnsSource(RemovalsSource):
    pattern = _with_one_of([FORGOTTEN, HIDDEN])

    def __init__(self) -> None:
        super().__init__(NOTES)

    def records(self, node: Node, row: Row) -> Iterator[Record]:
        yield Removal(short_id(row["s"]), kind=UNSEEN if row["p"] == HIDDEN else NAMED)


class FactsSource(_Triples):
    pattern = f"?s ?p ?text FILTER(?p IN ({', '.join(f'<{predicate}>' for predicate in PREDICATES)})) {TRIPLE_HASH}"
    counted = tuple(f"?s <{predicate}> ?text" for predicate in PREDICATES)

    def __init__(self, asset: Asset) -> None:
        super().__init__(facts_place(asset), *asset)

    def records(self, node: Node, row: Row) -> Iterator[Record]:
        yield fact_of(row).entry(self.place)


class DocumentsSource(_Triples):
    """Every other text in one layer of a graph, and the body of each imported file, which is in no triple."""

    pattern = f"""?s ?p ?text FILTER(!STRSTARTS(STR(?s), "urn:dkg:chat:") && !STRSTARTS(STR(?p), "{NAMESPACE}")
&& ?p != <{UPSTREAM}> && (isLiteral(?text) || ?p = <{DKG}markdownForm>)) {TRIPLE_HASH}"""

    def __init__(self, graph: str, view: str) -> None:
        super().__init__(documents_place(graph, view), graph, None, view)

    def records(self, node: Node, row: Row) -> Iterator[Record]:
        text = self._body(node, row["s"]) if row["p"] == f"{DKG}markdownForm" else row["text"]
        for number, passage in enumerate(_passages(text)):
            yield Entry(DOCUMENT, self.place, f"{row['hash']}-{number}", passage, subject=row["s"], predicate=row["p"])

    def _body(self, node: Node, subject: str) -> str:
        # A file that names its own subject is known to the route only by the graph that holds it.
        holders = self.select(node, "?g", f"GRAPH ?g {{ <{subject}> <{DKG}markdownForm> ?file }}")
        for asset in dict.fromkeys([subject, *(row["g"] for row in holders)]):
            request = {"contextGraphId": self.graph, "assertionUri": asset, "maxBytes": LARGEST_DOCUMENT}
            try:
                answer = node.call("POST", "/api/knowledge-assets/import-artifact/read-markdown", request)
                return str(part_of(answer, "markdown"))
            except DkgError as error:
                if error.status not in (400, 403, 404, 409, 413):  # another node's file, or one that is too large
                    raise
        return ""


class TurnsSource(Source):
    """A message that answers no other is an item, and so is each later change of its reply."""

    pattern = f"?s <{SCHEMA}author> ?by FILTER NOT EXISTS {{ ?s <{DKG}replyTo> ?prompt }} BIND(?s AS ?item)"
    order = f"?s <{SCHEMA}dateCreated> ?order"
    counted = (f"?s <{SCHEMA}author> ?by", f"?s <{DKG}updatesTurn> ?turn")
    counted_for_a_write = 2

    def __init__(self) -> None:
        super().__init__(TURNS_PLACE, *TURNS)

    @property
    def branches(self) -> tuple[str, ...]:
        changes = f"?item <{DKG}updatesTurn> ?turn . ?turn <{DKG}hasUserMessage> ?s"
        return tuple(f"{{ {one} }} BIND(MD5(CONCAT(STR(?item), STR(?s))) AS ?hash)" for one in (self.pattern, changes))

    def fetch(self, node: Node, items: Mapping[str, str]) -> Iterator[tuple[str, Record]]:
        # In several queries: with OPTIONAL, the node would read every turn for each page.
        subjects = subjects_of(items.values())
        messages = _describe(node, TURNS, items.values())
        first = f"{subjects} ?answer <{DKG}replyTo> ?s . ?answer <{SCHEMA}text> ?reply"
        replies = {row["s"]: row["reply"] for row in self.select(node, "?s ?reply", first)}
        replies |= self._later_replies(node, subjects)
        turns = {s: _turn(s, message, replies.get(s, "")) for s, message in messages.items()}
        # An origin is written before its turn, so no turn is ever in the index without the one that it has.
        notes = _describe(node, NOTES, (subject_of(turn.session, turn.turn_id) for turn in turns.values()))
        for item, s in items.items():
            if s in turns:
                noted = notes.get(subject_of(turns[s].session, turns[s].turn_id), {})
                yield (
                    item,
                    turns[s]._replace(origin=Origin(*(noted.get(NAMESPACE + key, "") for key in Origin._fields))),
                )

    def _later_replies(self, node: Node, subjects: str) -> dict[str, str]:
        pattern = f"""{subjects} ?turn <{DKG}hasUserMessage> ?s . ?change <{DKG}updatesTurn> ?turn .
?change <{DKG}assistantReply> ?reply ; <{DKG}persistenceState> ?state . ?turn <{DKG}hasUserMessage> ?other"""
        rows = self.select(node, "?s ?reply ?state ?other", pattern)
        # A change names no session. Where two sessions used one turn id, it could be the other's.
        unclear = {row["s"] for row in rows if row["other"] != row["s"]}
        rows.sort(key=lambda row: row["state"] == "stored")
        return {row["s"]: row["reply"] for row in rows if row["s"] not in unclear}


def turn_entry(session: str, turn_id: str, prompt: str, reply: str, date: str) -> Entry:
    key = short_id(subject_of(session, turn_id))
    return Entry(TURN, TURNS_PLACE, key, prompt, reply, date, session, turn_id=turn_id)


def _turn(subject: str, message: Row, reply: str) -> Entry:
    session = message.get(f"{SCHEMA}isPartOf", "").removeprefix("urn:dkg:chat:session:")
    text, date = message.get(f"{SCHEMA}text", ""), padded(message.get(f"{SCHEMA}dateCreated", ""))
    if message.get(f"{SCHEMA}author") != "urn:dkg:chat:actor:user":  # a reply that is linked to no prompt
        return turn_entry(session, subject, "", text, date)._replace(subject=subject)
    return turn_entry(session, message.get(f"{DKG}turnId", subject), text, reply, date)._replace(subject=subject)


def _describe(node: Node, asset: Asset, subjects: Iterable[str]) -> dict[str, Row]:
    described: dict[str, Row] = defaultdict(dict)
    for row in node.select(f"SELECT ?s ?p ?o WHERE {{ {subjects_of(subjects)} ?s ?p ?o }}", *asset):
        described[row["s"]][row["p"]] = row["o"]
    return described


def _passages(text: str) -> Iterator[str]:
    """Whole paragraphs, as far as they fit."""
    passage = ""
    for paragraph in text.replace("\r\n", "\n").split("\n\n"):
        for piece in [paragraph] if len(paragraph) <= PASSAGE_LENGTH else textwrap.wrap(paragraph, PASSAGE_LENGTH):
            if passage and len(passage) + len(piece) > PASSAGE_LENGTH:
                yield passage
                passage = ""
            passage = f"{passage} {piece}".strip()
    if passage:
        yield passage


def subjects_of(subjects: Iterable[str]) -> str:
    """They are IRIs from the node's own store, so they hold nothing that could end the brackets."""
    return f"VALUES ?s {{ {' '.join(f'<{subject}>' for subject in dict.fromkeys(subjects))} }}"
