"""All that one node holds of an account's memory, as turns and facts."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property

from ...capture.turns import TURNS
from ...shared import rdf
from ...shared.client import Asset
from ...shared.errors import DkgError
from ..edits import loosely
from ..facts import PREDICATES, REMOVALS, REMOVED, Fact, fact_of, removal_in
from ..index.forgetting import Forgotten
from ..namespace import NAMESPACE
from ..turn_notes import NOTES
from . import chat
from .memories import Memory
from .snapshot import Quad, Snapshot


class Contents:
    def __init__(self, snapshots: dict[Asset, Snapshot], fact_assets: list[Asset]) -> None:
        self.snapshots, self.fact_assets = snapshots, fact_assets

    @classmethod
    @contextmanager
    def read(cls, memory: Memory) -> Iterator[Contents]:
        try:
            with ExitStack() as stack:
                snapshots = {
                    asset: stack.enter_context(closing(Snapshot(memory.node, asset, chat.LINKS)))
                    for asset in memory.assets
                }
                for snapshot in snapshots.values() if memory.has_node else ():
                    snapshot.load()
                yield cls(snapshots, memory.fact_assets)
        except sqlite3.OperationalError as error:
            raise DkgError(f"Cannot keep a working copy of memory: {error}. Make room in TMPDIR or /var/tmp.") from None

    def turns(self) -> Iterator[chat.StoredTurn]:
        return chat.turns_in(self.snapshots[TURNS], self.snapshots[NOTES])

    @cached_property
    def removals(self) -> set[tuple[str, str]]:
        """The subject and the text of each."""
        quads = (quad for asset in self.fact_assets for quad in self.snapshots[asset].quads())
        return {(subject, rdf.text_of(value)) for subject, predicate, value in quads if predicate == REMOVED}

    @cached_property
    def forgotten(self) -> Forgotten:
        return forgotten_by(quad for asset in self.fact_assets for quad in self.snapshots[asset].quads())

    def is_removed(self, fact: Fact) -> bool:
        """Upstream's provider gives many facts one subject, so theirs go by their text."""
        subjects, removed_texts = self._removed
        return fact.subject in subjects if fact.subject.startswith(NAMESPACE) else loosely(fact.text) in removed_texts

    @cached_property
    def _removed(self) -> tuple[set[str], set[str]]:
        return {subject for subject, _text in self.removals}, {loosely(text) for _subject, text in self.removals}


def forgotten_by(quads: Iterable[Quad]) -> Forgotten:
    return Forgotten([removal_in(*quad[:2], rdf.text_of(quad[2])) for quad in quads if quad[1] in REMOVALS])


def fact_in(quad: Quad) -> Fact | None:
    subject, predicate, value = quad
    return fact_of({"s": subject, "p": predicate, "text": rdf.text_of(value)}) if predicate in PREDICATES else None
