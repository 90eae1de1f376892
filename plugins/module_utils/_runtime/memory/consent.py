"""Whether something may be stored. Every way into memory asks here."""

from __future__ import annotations

import os
from pathlib import Path

from ..choices import Choices
from ..paths import is_under
from ..settings import Settings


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


def lies_in(folder: Path, roots: list[Path]) -> bool:
    return is_under(folder, roots) or is_under(Path(os.path.realpath(folder)), roots)
