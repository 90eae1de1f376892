"""Making the index agree with one source on the node, in bounded steps.

The node sums up its items in 256 buckets, by the start of their hashes. Only a bucket whose sum has changed is
listed, and only an item that the index lacks is fetched. Dates play no part, so what was imported, restored or erased
is noticed too.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ...shared import rdf
from ...shared.client import Node
from ...shared.clock import padded
from ...shared.errors import DkgError
from ...shared.text import Json
from ...store.index.entries import Entry, Removal
from ...store.index.index import Index
from ...store.index.tables import Tables
from .own_writes import CHECKED
from .sources import Postponed, Record, Row, Source

MOST_LISTED = 10_000
PAGE = 100
SMALL = 500
"""A source with no more items is compared for each prompt. That costs the node a scan of it."""
SECONDS_BETWEEN_CHECKS = 60
SECONDS_BETWEEN_COMPARISONS = 900
"""A larger one is counted, and compared only if somebody else has changed the count, or after this time."""

_HASH_DIGITS = 15  # to fit a positive 64-bit number
_BUCKET_SIZE = 16 ** (_HASH_DIGITS - 2)
_BUCKET = "SUBSTR(?hash, 1, 2)"


class Progress(NamedTuple):
    size: int
    """How many items the node has."""
    missing: int
    """How many of them the index still lacks, as far as is known."""


class _Item(NamedTuple):
    order: str
    hash: str
    subject: str


def known_size(tables: Tables, place: str) -> int | None:
    """As of the last complete comparison, if there was one."""
    sums = tables.note(f"sums {place}")
    return None if sums is None else sum(count for count, _sum in sums.values())


def was_checked_lately(tables: Tables, place: str) -> bool:
    return 0 <= time.time() - (tables.note(CHECKED + place) or 0) < SECONDS_BETWEEN_CHECKS


class CatchUp:
    """Safe to stop after any step, and to run in several processes at once."""

    def __init__(self, index: Index, node: Node, source: Source) -> None:
        self._index, self._node, self._source, self._place = index, node, source, source.place
        self._sums: dict[str, list[int | str]] = {}
        self._sizes: dict[str, int] = {}
        self._count: int | None = None
        self._listed: Counter[str] = Counter()
        self._postponed: dict[str, Postponed] = {}

    def steps(self, *, thorough: bool) -> Iterator[Progress]:
        # What the index has is always read before the node is asked, or another process's addition would seem lost.
        before, unconfirmed, compared = self._index.read(self._state)
        self._count = self._read_count() if sum(int(count) for count, _sum in before.values()) > SMALL else None
        expected = compared.get("count", -math.inf) + len(unconfirmed) * self._source.counted_for_a_write
        is_recent = 0 <= time.time() - compared.get("time", 0) < SECONDS_BETWEEN_COMPARISONS
        if self._count == expected and is_recent and not thorough:
            self._index.write(lambda tables: tables.set_note(CHECKED + self._place, time.time()))
            return
        self._read_sums()
        changed = sorted(key for key in {*self._sums, *before} if self._sums.get(key) != before.get(key))
        size = sum(self._sizes.values())
        wanted: list[_Item] = []
        lost: set[int] = set()
        for buckets in self._pages(changed):
            yield Progress(size, max(len(wanted), size - sum(int(count) for count, _sum in before.values()), 1))
            known = self._index.read(partial(self._items_in, buckets))
            listed = self._list(buckets)
            wanted += (item for number, item in listed.items() if number not in known)
            self._listed.update(item.hash[:2] for item in listed.values())
            lost |= known - listed.keys()
        if lost:
            self._index.write(partial(self._drop, lost))
        wanted.sort()
        for start in range(0, len(wanted), PAGE):
            yield Progress(size, len(wanted) - start)
            self._fetch(wanted[start : start + PAGE])
        if changed or unconfirmed or size > SMALL or not self._index.read(self._is_noted):
            self._index.write(partial(self._finish, changed, unconfirmed))
        if reasons := [postponed.reason for postponed in self._postponed.values()]:
            raise DkgError(reasons[0], 409)

    def _state(self, tables: Tables) -> tuple[dict[str, list[int | str]], set[int], Json]:
        sums, compared = (tables.note(f"{name} {self._place}") or {} for name in ("sums", "compared"))
        return sums, tables.items(self._place, -(2**63), 0), compared

    def _read_count(self) -> int | None:
        if not self._source.counted:
            return None
        return sum(int(row["count"]) for row in self._select_each("(COUNT(*) AS ?count)", self._source.counted))

    def _select_each(self, variables: str, patterns: Sequence[str], more: str = "", tail: str = "") -> Iterator[Row]:
        for pattern in patterns:
            yield from self._source.select(self._node, variables, f"{pattern} {more}", tail)

    def _is_noted(self, tables: Tables) -> bool:
        return was_checked_lately(tables, self._place)

    def _read_sums(self) -> None:
        sums = '?bucket (COUNT(DISTINCT ?hash) AS ?size) (MD5(GROUP_CONCAT(?hash; separator="")) AS ?sum)'
        rows = self._select_each(sums, self._source.branches, f"BIND({_BUCKET} AS ?bucket)", "GROUP BY ?bucket")
        for row in (row for row in rows if "bucket" in row):
            bucket = row["bucket"]
            self._sizes[bucket] = self._sizes.get(bucket, 0) + int(row["size"])
            of_earlier_branches = self._sums.get(bucket, [0, ""])[1]
            self._sums[bucket] = [self._sizes[bucket], f"{of_earlier_branches}{row['sum'][:_HASH_DIGITS]}"]

    def _pages(self, buckets: list[str]) -> Iterator[list[str]]:
        page: list[str] = []
        for bucket in buckets:
            if page and sum(self._sizes.get(each, 0) for each in (*page, bucket)) > MOST_LISTED:
                yield page
                page = []
            page.append(bucket)
        if page:
            yield page

    def _items_in(self, buckets: Sequence[str], tables: Tables) -> set[int]:
        starts = (int(bucket, 16) * _BUCKET_SIZE for bucket in buckets)
        return {item for start in starts for item in tables.items(self._place, start, start + _BUCKET_SIZE)}

    def _list(self, buckets: Sequence[str]) -> dict[int, _Item]:
        in_page = f"FILTER(CONTAINS({rdf.literal(' '.join(buckets))}, {_BUCKET}))"
        rows = self._select_each("?s ?hash ?order", self._source.branches, f"{self._source.order} {in_page}")
        return {_number(row["hash"]): _Item(padded(row["order"]), row["hash"], row["s"]) for row in rows}

    def _fetch(self, page: Sequence[_Item]) -> None:
        def still_missing(tables: Tables) -> dict[str, str]:
            numbers = ((item, _number(item.hash)) for item in page)
            return {item.hash: item.subject for item, at in numbers if not tables.items(self._place, at, at + 1)}

        if items := self._index.read(still_missing):
            fetched = list(self._source.fetch(self._node, items))
            self._postponed |= {item: each for item, each in fetched if isinstance(each, Postponed)}
            records = [(item, each) for item, each in fetched if not isinstance(each, Postponed)]
            self._index.write(partial(self._store, items, records))

    def _store(self, items: dict[str, str], records: Sequence[tuple[str, Record]], tables: Tables) -> None:
        for item, record in records:
            if isinstance(record, Entry):
                known = None if any(record.origin) else tables.get(self._place, record.id)
                tables.put(record._replace(origin=known.origin) if known else record)
            else:
                tables.add_removal(self._place, record)
            tables.add_item(self._place, _number(item), record.id if isinstance(record, Entry) else record.key)
        for item in items.keys() - self._postponed.keys() - {item for item, _record in records}:
            tables.add_item(self._place, _number(item), "")

    def _drop(self, items: set[int], tables: Tables) -> None:
        ids = [entry_id for item in items for entry_id in tables.delete_item(self._place, item)]
        orphans = tables.without_item(self._place, ids)
        for entry_id in orphans:
            tables.delete(self._place, entry_id)
            tables.delete_removal(self._place, Removal.from_key(entry_id))
        if orphans:
            tables.compact()

    def _finish(self, changed: Sequence[str], unconfirmed: set[int], tables: Tables) -> None:
        self._drop(unconfirmed, tables)
        # The file may have been made anew meanwhile. A bucket that is short gets no sum, so it is listed again.
        kept = tables.note(f"sums {self._place}") or {}
        sums = {
            bucket: value
            for bucket, value in self._sums.items()
            if kept.get(bucket) == value
            or (bucket in changed and len(self._items_in([bucket], tables)) >= self._listed[bucket])
        }
        tables.set_note(f"sums {self._place}", sums)
        tables.set_note(CHECKED + self._place, time.time() if sums == self._sums else 0)
        is_counted = sums == self._sums and self._count is not None
        tables.set_note(f"compared {self._place}", {"count": self._count, "time": time.time()} if is_counted else {})


def _number(item: str) -> int:
    return int(item[:_HASH_DIGITS], 16)
