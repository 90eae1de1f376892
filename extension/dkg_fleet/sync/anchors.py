"""The triples by which an asset is counted and listed, so that comparing it does not take reading it."""

from __future__ import annotations

from collections.abc import Iterable

from ..shared import rdf
from ..shared.client import Node
from ..shared.rdf import Quad
from ..store.entries import key_of
from ..store.places import NAMESPACE, NOTES_PLACE, TURNS_PLACE, asset_in
from ..store.replication import Holdings, NodeState
from ..store.tables import Tables
from .reading import count

CHAT, SCHEMA, DKG = "urn:dkg:chat:", "http://schema.org/", "http://dkg.io/ontology/"
AUTHOR, UPDATES = f"{SCHEMA}author", f"{DKG}updatesTurn"
HIDDEN_MARK, FORGOTTEN_MARK = f"{NAMESPACE}hidden", f"{NAMESPACE}forgotten"

ANCHORS = {TURNS_PLACE: (AUTHOR, UPDATES), NOTES_PLACE: (f"{NAMESPACE}project", HIDDEN_MARK, FORGOTTEN_MARK)}
"""The predicates, by place. Among facts every triple is one."""

EVERY_TRIPLE = "?s ?p ?o"


def patterns_of(place: str) -> list[str]:
    return [f"?s <{predicate}> ?o" for predicate in ANCHORS.get(place, ())] or [EVERY_TRIPLE]


def anchors_in(place: str, quads: Iterable[Quad]) -> list[int]:
    if place in ANCHORS:
        return [key_of(subject, predicate) for subject, predicate, _term in quads if predicate in ANCHORS[place]]
    return [key_of(subject, predicate, rdf.text_of(term)) for subject, predicate, term in quads]


def count_anchors(node: Node, place: str) -> int:
    return sum(count(node, asset_in(place), pattern) for pattern in patterns_of(place))


def expected_anchors(tables: Tables, node: str, place: str) -> int:
    """A node may count what it cannot list, such as a blank node."""
    return len(Holdings(tables, node, place)) + int(NodeState(tables, node).get(f"surplus {place}") or 0)
