"""The one pass over a transcript that makes its record, and hands its text to whoever listens."""

from __future__ import annotations

import shlex
from typing import Any, Protocol

from ..text import well_formed
from .messages import Change, Message, changes_in, message_in
from .selection import Overview
from .transcript import Transcript

LAST_MESSAGES = 3


class Listener(Protocol):
    """Hears the newest first."""

    def said(self, message: Message) -> bool:
        """Whether the message had any text."""

    def changed(self, changes: list[Change]) -> None:
        """Those of one cell, in their order."""


def summarise(transcript: Transcript, overview: Overview, listener: Listener | None, *, brief: bool) -> dict[str, Any]:
    """With `brief`, the listener hears only the task, the changes and the last messages."""
    depth = transcript.header.depth
    turns = heard = 0
    models: dict[str, int] = {}  # with the offset of the first use
    files: set[str] = set()
    task = None
    for offset, entry in transcript.branch():
        message = message_in(entry, depth) or {}
        role = message.get("role")
        if role == "toolResult":
            if changes := changes_in(message):
                files.update(change.path for change in changes)
                if listener:
                    listener.changed(changes)
        elif role in ("user", "assistant", "agent"):
            turns += role == "user"
            if isinstance(model := message.get("model"), str):
                models[model] = offset
            if listener and not (brief and heard >= LAST_MESSAGES):
                heard += listener.said(message)
            elif role == "user":
                task = message
    if listener and task:
        listener.said(task)
    return _record(overview, turns, sorted(models, key=models.__getitem__), sorted(files))


def _record(overview: Overview, turns: int, models: list[str], files: list[str]) -> dict[str, Any]:
    header, ancestors = overview.header, overview.source.ancestors
    # The agent looks for an id among the top-level sessions only.
    resumable = ancestors[0] if ancestors else header.id
    return {
        "id": header.id,
        "path": overview.source.path,
        "cwd": header.cwd,
        "started_at": header.started_at,
        "last_activity_at": overview.last_activity_at,
        "parent_id": ancestors[-1] if ancestors else None,
        "depth": header.depth,
        "turns": turns,
        "models": [well_formed(model) for model in models],
        "files_changed": [well_formed(path) for path in files],
        "resume": f"cd {shlex.quote(header.cwd)} && prime-agent --resume {shlex.quote(resumable)}",
    }
