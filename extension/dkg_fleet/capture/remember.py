"""What a session adds to memory: allowed, checked and masked, and then stored. No node is waited for."""

from __future__ import annotations

import time
from dataclasses import replace

from ..choices import Choices
from ..projects import branch_of
from ..settings import Settings
from ..shared.errors import DkgError, GuardError
from ..shared.text import Json
from ..store.database import store_of
from ..store.edits import Edit
from ..store.entries import Origin
from ..store.facts import apply_edit
from ..store.notes import UNREADABLE
from ..store.replication import note_route
from ..store.tables import Tables
from ..store.tombstones import Tombstones, removals_in
from ..store.turns import add_turn, is_past, take_back
from ..sync.waking import wake
from .consent import may_store_turn, why_nothing_is_stored
from .known_secrets import known_secrets
from .nesting import is_nested
from .secrets.patterns import MASK
from .turns import RETRY_SECONDS, Turn

MASKED_NOTE = {"masked": f"What looked like a secret was replaced by {MASK}. Secrets are never stored."}


def require_consent(settings: Settings) -> None:
    if reason := why_nothing_is_stored(settings, Choices.read(settings.account)):
        raise GuardError(f"This was not stored: {reason}.")


def permitted_edit(settings: Settings, arguments: Json) -> Edit:
    edit = Edit.checked(arguments, known_secrets(settings))
    if edit.action != "remove":
        require_consent(settings)
    return replace(edit, project=settings.repository)


def remember(settings: Settings, arguments: Json) -> Json:
    edit = permitted_edit(settings, arguments)
    result = make_edit(settings, edit)
    if edit.action == "remove" and not result["removed"]:
        raise DkgError("No fact contains that text. Find its wording with memory_search.")
    return {**result, **(MASKED_NOTE if edit.was_masked else {})}


def make_edit(settings: Settings, edit: Edit) -> Json:
    result = store_of(settings.account).write(lambda tables: apply_edit(tables, settings, edit))
    wake(settings.account)
    return result


def remember_turn(settings: Settings, turn: Turn, *, is_adopted: bool = False) -> bool:
    """Store it, if the operator and the developer allow that, and say whether they do.

    An adopted one was made elsewhere, so it has no origin.
    """
    store, now, settings = store_of(settings.account), time.time(), turn.within(settings)
    outline, ended_at = turn.outline(settings), turn.ended_at or now
    if not may_store_turn(settings, Choices.read(settings.account), turn.asked_at or now, ended_at):
        if store.read(lambda tables: tables.get(outline.place, outline.id)):
            store.write(lambda tables: take_back(tables, outline))
        return False
    if is_nested(turn, settings.agent, settings.environment):  # which an import could not always tell
        store.write(lambda tables: Tombstones(tables).add(outline, is_forgotten=False))
        return False
    branch = turn.branch or ("" if is_adopted else branch_of(settings.cwd, settings.home))
    entry = turn._replace(branch=branch).entry(settings, known_secrets(settings))
    if is_adopted:
        entry = entry._replace(origin=Origin(), details={**entry.details, "folder": ""})

    def work(tables: Tables) -> bool:
        Tombstones(tables).mend_cutoffs(ended_at)
        if is_past(tables, settings, entry, ended_at):
            return False
        note_route(tables, settings)
        add_turn(tables, entry, hold_until=now + RETRY_SECONDS if turn.may_go_on else 0, undoes=turn.undoes)
        return True

    is_stored = store.write(work)
    wake(settings.account)
    return is_stored


def removals_of(settings: Settings) -> list[float]:
    return store_of(settings.account).read(removals_in)


def note_transcript(settings: Settings, unreadable: str | None = None) -> None:
    """For health. `unreadable` names the agent and its version, if a turn that has ended could not be read."""
    store_of(settings.account).update_note(settings.note_name(UNREADABLE), unreadable)
