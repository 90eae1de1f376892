"""Sending what waits in the outbox, in batches. One write that the node refuses or trips over holds up no other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ..capture.known_secrets import known_secrets
from ..capture.masking import masked
from ..settings import Settings
from ..shared.client import Node
from ..shared.errors import DkgError, OutcomeUnknownError
from ..shared.rdf import Quad
from ..store.database import Store
from ..store.entries import Entry
from ..store.replication import Holdings, Outbox
from ..store.tables import Tables
from . import writing
from .anchors import anchors_in
from .parts import FactsPart, Part
from .probe import require_answer

_ENTRIES_IN_A_READ = 500
_MOST_FAILURES_IN_A_ROW = 30  # enough to halve a batch down to a few entries that fail
_ABOUT_THE_NODE = (401, 403, 404, 405, 408, 429, 502, 503, 504)
_SEALED = 409


class _Write(NamedTuple):
    number: int
    entry: Entry  # without its texts, since a batch of notes has thousands
    quads: list[Quad]


class Sending:
    """Of one asset. Trouble with the whole node is raised."""

    def __init__(self, store: Store, node: Node, part: Part, settings: Settings) -> None:
        self._store, self._node, self._part, self._settings = store, node, part, settings
        self._node_key, self._failures_in_a_row = settings.node_key, 0

    def send_all(self, owners: Sequence[str], *, retries_now: bool) -> None:
        batches_due = writing.in_batches(self._due(owners, retries_now), lambda write: writing.size_of(write.quads))
        for number, batch in enumerate(batches_due):
            if number == 0 and not self._store.read(lambda tables: len(self._held(tables))):
                writing.reopen(self._node, self._part.asset)
            self._send(batch)
            batch.clear()  # before the next is read

    def _due(self, owners: Sequence[str], retries_now: bool) -> Iterator[_Write]:
        def read(after: int, tables: Tables) -> list[tuple[_Write, bool]]:
            due = Outbox(tables).due(self._part.place, owners, after, _ENTRIES_IN_A_READ, retries_now=retries_now)
            writes = (
                _Write(number, one._replace(text="", reply="", details={}), self._part.quads_of(one))
                for number, one in due
            )
            return [(write, self._held(tables).has_all(self._anchors(write))) for write in writes]

        last = 0
        while found := self._store.read(partial(read, last)):
            last = found[-1][0].number
            if needless := [write for write, is_held in found if is_held]:
                self._store.write(partial(self._note_sent, needless))
            yield from (write for write, is_held in found if not is_held)

    def _send(self, batch: list[_Write]) -> None:
        try:
            writing.write(self._node, self._part.asset, dict.fromkeys(quad for write in batch for quad in write.quads))
        except DkgError as error:
            self._failures_in_a_row += 1
            if self._concerns_the_node(error) or self._failures_in_a_row > _MOST_FAILURES_IN_A_ROW:
                raise
            if len(batch) == 1 or error.status == _SEALED:
                self._store.write(partial(self._note_failure, batch, self._reason(error)))
            else:
                self._send(batch[: len(batch) // 2])
                self._send(batch[len(batch) // 2 :])
        else:
            self._failures_in_a_row = 0
            self._store.write(partial(self._note_sent, batch))

    def _concerns_the_node(self, error: DkgError) -> bool:
        """A dropped connection is about the write if the node still answers."""
        if isinstance(error, OutcomeUnknownError):
            require_answer(self._settings)
            return False
        return error.status in (None, *_ABOUT_THE_NODE)

    def _reason(self, error: DkgError) -> str:
        if error.status == _SEALED:
            fix = f" The operator can name a new one in {self._settings.role}_memory_assertion."
            return f"The asset {self._part.asset.name} was sealed or shared.{fix * isinstance(self._part, FactsPart)}"
        if isinstance(error, OutcomeUnknownError):
            return "The DKG node did not answer this write."
        return masked(str(error), known_secrets(self._settings))[:500]

    def _note_sent(self, batch: list[_Write], tables: Tables) -> None:
        for write in batch:
            # Another process may have changed or deleted the entry meanwhile.
            is_same = Outbox(tables).finish(write.number) or self._is_unchanged(write, tables)
            self._held(tables).add(self._anchors(write), write.entry.key, write.entry.session, is_stale=not is_same)

    def _is_unchanged(self, write: _Write, tables: Tables) -> bool:
        now = tables.get(write.entry.place, write.entry.id)
        return now is not None and set(write.quads) <= set(self._part.quads_of(now))

    def _note_failure(self, batch: list[_Write], reason: str, tables: Tables) -> None:
        for write in batch:
            Outbox(tables).fail(write.number, reason)

    def _anchors(self, write: _Write) -> list[int]:
        return anchors_in(self._part.place, write.quads)

    def _held(self, tables: Tables) -> Holdings:
        return Holdings(tables, self._node_key, self._part.place)
