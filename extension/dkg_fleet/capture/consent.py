"""Whether something may be stored. Every way into memory asks here."""

from __future__ import annotations

from ..choices import Choices
from ..exclusions import Exclusions
from ..settings import Settings


def why_nothing_is_stored(settings: Settings, choices: Choices) -> str | None:
    """Of this session, not even a fact."""
    if settings.is_ephemeral:
        return "nothing is stored from a scheduled job, or from a session that is not kept"
    for excluded, reason in ((choices.excluded, "you have"), (settings.exclude_paths, "the operator has")):
        if any(map(Exclusions(excluded, settings.home).cover, (settings.cwd, *settings.visited))):
            return f"{reason} excluded this folder"
    return None


def is_excluded(project: str, settings: Settings, choices: Choices) -> bool:
    """For what was stored earlier, under that project or folder."""
    exclusions = Exclusions([*choices.excluded, *settings.exclude_paths], settings.home)
    return bool(project) and exclusions.cover_project(project)


def may_store_turn(settings: Settings, choices: Choices, asked_at: float, ended_at: float) -> bool:
    is_allowed = settings.store_turns and not why_nothing_is_stored(settings, choices)
    return is_allowed and not choices.forbid(asked_at, ended_at)
