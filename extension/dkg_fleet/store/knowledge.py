"""The organisation's conventions in the store. Only a run of setup writes them."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence

from ..shared.knowledge import Convention
from .entries import KNOWLEDGE, Entry, stamp
from .places import KNOWLEDGE_PLACE
from .tables import Tables


def changes_to(tables: Tables, wanted: Sequence[Convention]) -> list[tuple[str, str, str]]:
    """For each file that differs, its name and what it says before and after."""
    before = {one.file: one for one in map(_convention_in, tables.newest(KNOWLEDGE, KNOWLEDGE_PLACE))}
    after = {one.file: one for one in wanted}
    differing = (file for file in sorted({*before, *after}) if before.get(file) != after.get(file))
    return [(file, _shown(before.get(file)), _shown(after.get(file))) for file in differing]


def put_knowledge(tables: Tables, wanted: Sequence[Convention]) -> None:
    known, by_id = {one.id for one in tables.newest(KNOWLEDGE, KNOWLEDGE_PLACE)}, {one.id: one for one in wanted}
    for gone in known - by_id.keys():
        tables.delete(KNOWLEDGE_PLACE, gone)
    for name, one in by_id.items():
        if name not in known:
            # `predicate` lets a session's start find the pinned ones without reading the others.
            entry = Entry(KNOWLEDGE, KNOWLEDGE_PLACE, name, one.text, date=stamp(time.time()), subject=one.file)
            tables.put(entry._replace(predicate="pinned" * one.is_pinned, details={"projects": one.projects}))


def _convention_in(entry: Entry) -> Convention:
    return Convention(entry.subject, entry.text, bool(entry.predicate), entry.details["projects"])


def _shown(convention: Convention | None) -> str:
    if convention is None:
        return ""
    keys = ["pinned: true"] * convention.is_pinned
    keys += [f"projects: {json.dumps(convention.projects)}"] * bool(convention.projects)
    return "\n".join([*(["---", *keys, "---"] if keys else ()), convention.text, ""])
