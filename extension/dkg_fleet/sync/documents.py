"""A graph's documents: every text that is no memory of ours, and the body of each imported file."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping
from functools import partial

from ..shared import rdf
from ..shared.client import Node, part_of
from ..shared.disk import MIB
from ..shared.errors import DkgError
from ..store.entries import DOCUMENT, Entry
from ..store.facts import UPSTREAM
from ..store.places import NAMESPACE
from ..store.tables import Tables
from .anchors import CHAT, DKG
from .mirror import TRIPLE_HASH, Record, Source
from .reading import Row, pages, values

LAYERS = {"wm": ("working-memory", 1.0), "swm": ("shared-working-memory", 1.15), "vm": ("verifiable-memory", 1.3)}
"""Each one's view, and how far a search trusts it."""

LARGEST_DOCUMENT = 5 * MIB
PASSAGE_LENGTH = 1000
_PASSAGE_ID = "{}-{}"  # its document's hash, and its place there
_RC_10_VIEW = "verified-memory"  # its name for the last layer, which it gives when it refuses ours


class DocumentsSource(Source):
    pattern = f"""?s ?p ?text FILTER(!STRSTARTS(STR(?s), "{CHAT}") && !STRSTARTS(STR(?p), "{NAMESPACE}")
&& ?p != <{UPSTREAM}> && (isLiteral(?text) || ?p = <{DKG}markdownForm>)) {TRIPLE_HASH}"""

    def select(self, node: Node, sparql: str) -> list[Row]:
        try:
            return super().select(node, sparql)
        except DkgError as error:
            if error.status != 400 or _RC_10_VIEW not in str(error):
                raise
        self.view = _RC_10_VIEW
        return super().select(node, sparql)

    def fetch(self, node: Node, items: Mapping[str, str]) -> Iterator[tuple[str, Record]]:
        hashes = ", ".join(map(rdf.quoted, items))
        pattern = f"{values('s', items.values())} {self.pattern} FILTER(?hash IN ({hashes}))"
        for row in (row for page in pages(partial(self.select, node), "hash", "?s ?p ?text", pattern) for row in page):
            text = self._body(node, row["s"]) if row["p"] == f"{DKG}markdownForm" else row["text"]
            for number, passage in enumerate(_passages(text)):
                name = _PASSAGE_ID.format(row["hash"], number)
                yield row["hash"], Entry(DOCUMENT, self.place, name, passage, subject=row["s"], predicate=row["p"])

    def _body(self, node: Node, subject: str) -> str:
        # A file that names its own subject is known to the route only by the graph that holds it.
        holders = self.select(node, f"SELECT ?g WHERE {{ GRAPH ?g {{ <{subject}> <{DKG}markdownForm> ?file }} }}")
        for asset in dict.fromkeys([subject, *(row["g"] for row in holders)]):
            request = {"contextGraphId": self.graph, "assertionUri": asset, "maxBytes": LARGEST_DOCUMENT}
            try:
                answer = node.call("POST", "/api/knowledge-assets/import-artifact/read-markdown", request)
                return str(part_of(answer, "markdown"))
            except DkgError as error:
                if error.status not in (400, 403, 404, 409, 413):  # another node's file, or one that is too large
                    raise
        return ""


def documents_of(node_key: str, graph: str) -> dict[str, DocumentsSource]:
    """By layer."""
    return {
        layer: DocumentsSource(f"documents {node_key} {graph} {layer}", graph, view)
        for layer, (view, _weight) in LAYERS.items()
    }


def is_on(node_key: str, place: str) -> bool:
    return place.startswith(f"documents {node_key} ")


def passages_with(tables: Tables, passage: Entry) -> list[Entry]:
    """All of its document's, in their order."""
    document, found = passage.id.rpartition("-")[0], list[Entry]()
    while one := tables.get(passage.place, _PASSAGE_ID.format(document, len(found))):
        found.append(one)
    return found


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
