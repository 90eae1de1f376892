"""Taking entries in from a copy of memory: a node, an export, or the files of an earlier release."""

from __future__ import annotations

from collections.abc import Sequence

from ..capture.masking import masked
from ..shared import rdf
from ..shared.text import Json, well_formed
from .entries import FACT, STEP_TEXTS, TRIPLE, TURN, WORK, Entry
from .facts import fact_entry, target_of, triple_entry
from .overlap import Overlap
from .removals import bury, marked
from .replication import keep
from .scope import EraseScope
from .tables import Tables
from .tombstones import Tombstones


class Intake:
    """Within one transaction."""

    def __init__(self, tables: Tables, *erases: EraseScope | None) -> None:
        """`erases` take what was never in the store, and so has no tombstone."""
        self.tables, self._tombstones, self._overlap = tables, Tombstones(tables), Overlap.stored(tables)
        self.erases = list(filter(None, erases))

    def take(self, entry: Entry) -> Entry | None:
        """As the store has it afterwards. None for one that must not come back."""
        if known := self.tables.get(entry.place, entry.id):
            return known
        if self._tombstones.fate_of(entry) or any(scope.takes(entry) for scope in self.erases):
            bury(self.tables, entry, is_forgotten=False)
            return None
        entry = marked(self.tables, entry, self._overlap) if entry.kind == TURN else entry
        keep(self.tables, entry)
        return entry


def masked_entry(entry: Entry, known: Sequence[str]) -> Entry:
    """Masking comes before the store, whoever wrote the copy."""

    def safe(text: str) -> str:
        return masked(well_formed(text), known)

    if entry.kind == FACT:
        return fact_entry(entry.place, entry.subject, target_of(entry), safe(entry.text))._replace(owner=entry.owner)
    if entry.kind == TRIPLE:
        text = rdf.text_of(entry.text)
        quad = entry.subject, entry.predicate, entry.text if safe(text) == text else rdf.quoted(safe(text))
        return triple_entry(entry.place, quad)._replace(owner=entry.owner)
    details: Json = {
        key: safe(value) if key in ("failure", "attachments") else value for key, value in entry.details.items()
    }
    if tools := details.get("tools"):
        details["tools"] = [{"name": tool["name"], "arguments": safe(tool["arguments"])} for tool in tools]
    if work := details.get(WORK):
        steps = [{**step, **{key: safe(step[key]) for key in STEP_TEXTS if key in step}} for step in entry.steps]
        details[WORK] = {**work, "steps": steps, **{key: safe(work[key]) for key in work.keys() & {"branch"}}}
    return entry._replace(text=safe(entry.text), reply=safe(entry.reply), details=details)
