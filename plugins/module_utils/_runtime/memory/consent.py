"""Whether something may be stored. Every way into memory asks here."""

from __future__ import annotations

import os
from pathlib import Path

from ..choices import Choices
from ..paths import is_under
from ..settings import Settings
from .erased import Erased


def why_nothing_is_stored(settings: Settings, choices: Choices) -> str | None:
    """Of this session, not even a fact."""
    if settings.is_ephemeral:
        return "nothing is stored from a scheduled job, or from a session that is not kept"
    if lies_in(settings.cwd, choices.excluded):
        return "you have excluded this folder"
    if lies_in(settings.cwd, [settings.home / str(path).removeprefix("~/") for path in settings.exclude_paths]):
        return "the operator has excluded this folder"
    return None


def may_store_turn(settings: Settings, choices: Choices, asked_at: float, ended_at: float) -> bool:
    is_allowed = settings.store_turns and not why_nothing_is_stored(settings, choices)
    return is_allowed and not choices.forbid(asked_at, ended_at)


def is_past(settings: Settings, erased: Erased, session: str, turn_id: str, ended_at: float) -> bool:
    """Whether the turn was erased, or is older than retention_days. `session` is the node's name for it."""
    return ended_at < settings.expiry or erased.has_time(settings.name, ended_at) or erased.has_turn(session, turn_id)


def lies_in(folder: Path, roots: list[Path]) -> bool:
    return is_under(folder, roots) or is_under(Path(os.path.realpath(folder)), roots)
