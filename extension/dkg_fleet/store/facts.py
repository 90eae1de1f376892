"""Facts as the store has them, and the edits of them.

A fact's subject holds its date and its project, so no copy of it on a node or in an export is without them.
"""

from __future__ import annotations

import re
import secrets
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote

from ..projects import is_in_project
from ..settings import Settings
from ..shared import clock, rdf
from ..shared.rdf import Quad
from ..shared.text import Json
from .edits import TARGETS, Edit, id_by_text
from .entries import FACT, TRIPLE, Entry, Origin, short_id, stamp
from .places import NAMESPACE, facts_place
from .removals import bury, hide_quotations
from .replication import keep, note_route
from .tables import Tables

UPSTREAM = "urn:hermes:content"
"""OriginTrail's Hermes provider gives all facts of a target one subject, and starts each text with "[target]"."""

PREDICATES = [*(NAMESPACE + target for target in TARGETS), UPSTREAM]
_SUBJECT = re.compile(rf"{NAMESPACE}fact:(?P<ms>\d{{13}})-[^@]*(?:@(?P<project>.*))?")


def fact_entry(place: str, subject: str, target: str, text: str) -> Entry:
    found = _SUBJECT.fullmatch(subject)
    key = short_id(subject) if subject.startswith(NAMESPACE) else id_by_text(text)
    date, origin = stamp(int(found["ms"]) / 1000) if found else "", Origin(project_in(subject))
    return Entry(FACT, place, key, text, date=date, origin=origin, subject=subject, predicate=NAMESPACE + target)


def triple_entry(place: str, quad: Quad) -> Entry:
    subject, predicate, term = quad
    return Entry(
        TRIPLE,
        place,
        short_id(f"{subject} {predicate} {rdf.text_of(term)}"),
        term,
        subject=subject,
        predicate=predicate,
    )


def target_of(fact: Entry) -> str:
    return fact.predicate.removeprefix(NAMESPACE)


def project_in(subject: str) -> str:
    found = _SUBJECT.fullmatch(subject)
    return unquote(found["project"] or "") if found else ""


def apply_edit(tables: Tables, settings: Settings, edit: Edit) -> Json:
    """An edit that was made earlier takes no later fact."""
    place, made_at = facts_place(settings.memory_asset), edit.made_at or clock.unix_ms(clock.now())
    facts = [fact for fact in tables.newest(FACT, place) if edit.target in (None, target_of(fact))]
    older = [fact for fact in facts if not edit.made_at or fact.date <= stamp(made_at / 1000)]
    gone = _displaced_by(edit, older, settings)
    target = edit.target or (target_of(gone[0]) if gone else "memory")
    project = "" if edit.everywhere or target == "user" else edit.project or (gone[0].origin.project if gone else "")
    remaining = (fact for fact in facts if target_of(fact) == target and fact not in gone)
    kept = {fact.text for fact in recalled_in(project, remaining, settings.home)}
    removed = list(dict.fromkeys(fact.text for fact in gone))
    for fact in gone:
        bury(tables, fact)
    if edit.action == "remove":
        hide_quotations(tables, removed)
    is_new = edit.action != "remove" and edit.content not in kept
    if is_new:
        subject = f"{NAMESPACE}fact:{made_at:013}-{secrets.token_hex(6)}{f'@{quote(project)}' if project else ''}"
        note_route(tables, settings)
        keep(tables, fact_entry(place, subject, target, edit.content)._replace(owner=settings.name))
    result = {"action": edit.action, "target": target, "entries": len(kept) + is_new, "removed": removed}
    return {"success": True, **result, **({"project": project} if is_new and project else {})}


def recalled_in(project: str, facts: Iterable[Entry], home: Path) -> list[Entry]:
    """The project's own facts, and those that hold everywhere."""
    is_own = cache(lambda stored: not stored or is_in_project(stored, project, home))
    return [fact for fact in facts if is_own(fact.origin.project)]


def _displaced_by(edit: Edit, facts: list[Entry], settings: Settings) -> list[Entry]:
    """The one fact that the edit names, with its copies. Another project's counts only where it could be recalled."""
    may_reach_all = edit.is_exact or settings.recall_from == "all"
    for among in (recalled_in(edit.project, facts, settings.home), facts if may_reach_all else []):
        if texts := edit.displaced_among([fact.text for fact in among]):
            displaced = [fact for fact in among if fact.text in texts]
            edit.require_one_among(fact.text for fact in displaced)
            return displaced
    return []
