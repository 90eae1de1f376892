"""A hook's input, and what each host means by it."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..capture.claude import NOTIFICATION
from ..capture.consent import may_store_turn, why_nothing_is_stored
from ..capture.readers import READERS
from ..capture.watch import Watch
from ..choices import Choices
from ..recall.prompt import DEADLINE_SECONDS, recall
from ..recall.reminder import block_of
from ..settings import Settings
from ..shared import disk
from ..shared.connections import PROBE_EVENT
from ..shared.errors import DkgError
from ..shared.text import Json, as_text, well_formed
from ..store.database import store_of
from ..store.entries import Hit
from ..store.notes import HOOKS_HAVE_RUN
from ..sync.waking import wake
from .callers import connection_of

MOST_BYTES = 9000  # the hosts cut what is longer than 10,000


class Event:
    turn_key = ""  # names the id that a prompt and its Stop share

    def __init__(self, fields: Json) -> None:
        self.fields = fields
        self.name, self.transcript = self.text("hook_event_name"), self.text("transcript_path")
        self.session_id, self.turn_id = self.text("session_id"), self.text(self.turn_key)

    def text(self, key: str) -> str:
        return as_text(self.fields.get(key))

    def folder(self) -> str:
        """Where the session runs."""
        return self.text("cwd")

    def visited(self) -> tuple[Path, ...]:
        """Where the agent is now."""
        return (Path(self.text("cwd")),) if self.text("cwd") else ()

    def is_developers(self) -> bool:
        """Not a sub-agent's, and not of Cursor, which can run Claude Code's hooks."""
        return not (self.fields.get("agent_id") or "cursor_version" in self.fields)

    def is_ephemeral(self) -> bool:
        """As far as that is known before the turn."""
        return not self.transcript

    def is_watched(self) -> bool:
        """Whether a notice would be seen."""
        return True


class ClaudeEvent(Event):
    turn_key = "prompt_id"

    def folder(self) -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR") or super().folder()  # cwd follows the agent's `cd`

    def is_developers(self) -> bool:
        return super().is_developers() and not self.text("prompt").startswith(NOTIFICATION)

    def is_ephemeral(self) -> bool:
        return super().is_ephemeral() or os.environ.get("CLAUDE_CODE_STARTER_SAVES_NOTHING") == "1"

    def is_watched(self) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"


class CodexEvent(Event):
    turn_key = "turn_id"

    def is_watched(self) -> bool:
        with suppress(OSError), Path(self.transcript).open("rb") as rows:
            return b'"source":"exec"' not in rows.readline()
        return False


EVENTS = {"claude": ClaudeEvent, "codex": CodexEvent}


def handle(agent: str, content: bytes, answer: BinaryIO) -> None:
    """`answer` is closed as early as can be."""
    steps = _steps(agent, disk.load_object(content) or {})
    try:
        output = next(steps, {})
    except Exception as error:  # whatever it is, the developer should know that memory did not work
        output = _told(str(error) if isinstance(error, (DkgError, OSError)) else f"It failed unexpectedly: {error!r}")
    with suppress(BrokenPipeError), answer:
        answer.write(json.dumps(output).encode() if output else b"")
    list(steps)


def _steps(agent: str, fields: Json) -> Iterator[Json]:
    if agent not in EVENTS or not (event := EVENTS[agent](fields)).is_developers():
        return
    if not (connection := connection_of(agent)):  # removed, while a session still has the hook
        return
    settings = connection.settings(**{"cwd": Path(event.folder())} if event.folder() else {})
    if event.name == PROBE_EVENT:
        yield {"config": str(settings.path)}
    elif event.name in _STEPS and settings.has_hooks:
        yield from _STEPS[event.name](
            event, replace(settings, is_ephemeral=event.is_ephemeral(), visited=event.visited())
        )


def _start(event: Event, settings: Settings) -> Iterator[Json]:
    from ..cli.notices import (
        notify_desktop,  # which no prompt should wait for
        take_notices,
    )

    notices = take_notices(settings, settings.account.typed_command) if event.is_watched() else []
    yield {"systemMessage": "\n".join(notices)} if notices else {}
    _note_hooks(settings)
    wake(settings.account)
    notify_desktop(settings)  # which does nothing if the session has just shown it


def _prompt(event: Event, settings: Settings) -> Iterator[Json]:
    prompt = READERS[settings.agent].typed_text(event.text("prompt"))
    block = _fitting(recall(settings, prompt, DEADLINE_SECONDS, without_session=event.session_id))
    output = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": block}} if block else {}
    try:
        is_stored = _may_store(event, settings)
    except (DkgError, OSError) as error:
        output, is_stored = {**output, **_told(str(error))}, False
    yield output
    if is_stored:
        Watch(settings, event.transcript).add_prompt(event.turn_id)
    _note_hooks(settings)


def _stop(event: Event, settings: Settings) -> Iterator[Json]:
    from ..capture.following import follow  # which no prompt should wait for

    # An earlier state of the turn may have to be taken back, so the folders that it went to are judged later.
    if settings.store_turns and not why_nothing_is_stored(
        replace(settings, visited=()), Choices.read(settings.account)
    ):
        for _pause in follow(settings, event.transcript, event.turn_id, event.text("last_assistant_message")):
            yield {}


_STEPS = {"SessionStart": _start, "UserPromptSubmit": _prompt, "Stop": _stop}


def _note_hooks(settings: Settings) -> None:
    """For health and `status`, since a host may not run them."""
    store_of(settings.account).update_note(settings.note_name(HOOKS_HAVE_RUN), True)


def _may_store(event: Event, settings: Settings) -> bool:
    if not (event.session_id and event.turn_id):
        raise DkgError(f"This turn is not stored: {settings.agent} gave it no id. Update that program.")
    return may_store_turn(settings, Choices.read(settings.account), time.time(), time.time())


def _fitting(hits: list[Hit]) -> str:
    """Whole hits are left out, since a block that is cut would lose its closing tag."""
    kept: list[Hit] = []
    for hit in hits:
        if len(well_formed(block_of([*kept, hit]) or "").encode()) <= MOST_BYTES:
            kept.append(hit)
    return well_formed(block_of(kept) or "")


def _told(trouble: str) -> Json:
    return {"systemMessage": f"DKG memory: {trouble}"}
