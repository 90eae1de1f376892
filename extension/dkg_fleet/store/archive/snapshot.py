"""A copy of one asset, read from the node in linear time and kept in a nameless temporary file.

The node's own route gives an asset in one reply, and pages by OFFSET sort it again for each page. So the subjects are
listed once, each with its number of quads, and then fetched by name. An asset only grows, so those numbers also tell
what has been added since.
"""

from __future__ import annotations

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from ...shared import rdf
from ...shared.client import Asset, Node
from ...shared.errors import DkgError

Quad = tuple[str, str, str]  # each term as the node writes it
Item = TypeVar("Item")

_SUBJECTS_IN_A_PAGE = 500
_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE subjects (subject TEXT PRIMARY KEY, size INTEGER, properties TEXT);
CREATE TABLE links (target, predicate, subject, PRIMARY KEY (target, predicate, subject)) WITHOUT ROWID;
"""


class Snapshot:
    def __init__(self, node: Node, asset: Asset, links: Iterable[str] = ()) -> None:
        """`links` are the predicates that can be followed backwards."""
        self._node, self.asset, self._links = node, asset, frozenset(links)
        self._database = sqlite3.connect("")
        self._database.executescript(_SCHEMA)
        self.size = 0

    def close(self) -> None:
        self._database.close()

    def load(self) -> None:
        """A write is seen whole or not at all, as the second look brings what the first may have cut off."""
        for _look in range(3):
            if self.is_current():
                return
            if not sum(1 for _quad in self.catch_up()):
                raise DkgError(f"The node does not give all of {self.asset.name}: it may hold blank nodes.")

    def is_current(self) -> bool:
        rows = self._node.select("SELECT (COUNT(*) AS ?size) WHERE { ?s ?p ?o }", *self.asset)
        return sum(int(row["size"]) for row in rows) == self.size

    def catch_up(self) -> Iterator[Quad]:
        """Reads what is new, and gives it."""
        changed = ((subject, size) for subject, size in self._listing() if size != self._size_of(subject))
        for page in batches(changed, _SUBJECTS_IN_A_PAGE):
            for subject, properties in self._fetch(page).items():
                known = self.properties(subject)
                new = sorted(properties.difference(known))
                self._store(subject, known, new)
                yield from ((subject, predicate, value) for predicate, value in new)

    def properties(self, subject: str) -> list[tuple[str, str]]:
        row = self._database.execute("SELECT properties FROM subjects WHERE subject = ?", (subject,)).fetchone()
        return _pairs(row[0]) if row else []

    def subjects(self) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        rows = self._database.execute("SELECT subject, properties FROM subjects ORDER BY rowid")
        return ((subject, _pairs(properties)) for subject, properties in rows)

    def quads(self) -> Iterator[Quad]:
        return ((subject, *pair) for subject, properties in self.subjects() for pair in properties)

    def pointing_at(self, target: str, predicate: str) -> list[str]:
        query = "SELECT subject FROM links WHERE target = ? AND predicate = ?"
        return [subject for (subject,) in self._database.execute(query, (target, predicate))]

    def _size_of(self, subject: str) -> int:
        row = self._database.execute("SELECT size FROM subjects WHERE subject = ?", (subject,)).fetchone()
        return int(row[0]) if row else 0

    def _store(self, subject: str, known: list[tuple[str, str]], new: list[tuple[str, str]]) -> None:
        self._database.execute(
            "REPLACE INTO subjects VALUES (?, ?, ?)", (subject, len(known) + len(new), json.dumps(known + new))
        )
        links = [(value, predicate, subject) for predicate, value in new if predicate in self._links]
        self._database.executemany("INSERT INTO links VALUES (?, ?, ?)", links)
        self.size += len(new)

    def _listing(self, prefix: str = "") -> Iterator[tuple[str, int]]:
        """As one text, which takes a tenth of the memory that rows do."""
        sparql = f"""SELECT (GROUP_CONCAT(CONCAT(STR(?s), " ", STR(?size))) AS ?listing) WHERE {{
{{ SELECT ?s (COUNT(*) AS ?size) WHERE {{ ?s ?p ?o }} GROUP BY ?s }}
FILTER(isIRI(?s) && STRSTARTS(MD5(STR(?s)), "{prefix}")) }}"""
        try:
            listing = " ".join(row.get("listing", "") for row in self._node.select(sparql, *self.asset))
        except DkgError as error:
            if error.status != 413 or len(prefix) == 2:
                raise
            yield from (one for digit in "0123456789abcdef" for one in self._listing(prefix + digit))
        else:
            yield from ((found[1], int(found[2])) for found in re.finditer("([^ ]+) ([0-9]+)", listing))

    def _fetch(self, page: list[tuple[str, int]]) -> dict[str, set[tuple[str, str]]]:
        """`page` has each subject with its size. A node may refuse a large answer, or silently cut it."""
        # The subjects are IRIs from the node's own store, so they hold nothing that could end the brackets.
        names = " ".join(f"<{subject}>" for subject, _size in page)
        try:
            rows = self._node.select_terms(f"SELECT ?s ?p ?o WHERE {{ VALUES ?s {{ {names} }} ?s ?p ?o }}", *self.asset)
            if len(rows) < sum(size for _subject, size in page):
                raise DkgError(f"The node gives only a part of {self.asset.name}. Raise its limit on rows.", 413)
        except DkgError as error:
            if error.status != 413 or len(page) == 1:
                raise
            return self._fetch(page[::2]) | self._fetch(page[1::2])
        found = defaultdict(set)
        for row in rows:
            found[row["s"]].add((row["p"], row["o"]))
        return found


def texts(properties: Iterable[tuple[str, str]], predicate: str) -> list[str]:
    return [rdf.text_of(value) for name, value in properties if name == predicate]


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def _pairs(stored: str) -> list[tuple[str, str]]:
    return list(map(tuple, json.loads(stored)))
