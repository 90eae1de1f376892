"""A hook's input, and what each host means by it."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..capture.claude import folders_in_turn, rows_of_turn
from ..capture.consent import may_store_turn
from ..capture.turns import Turn
from ..capture.waiting_prompts import WaitingPrompts
from ..choices import Choices
from ..recall.prompt import DEADLINE_SECONDS, recall
from ..recall.reminder import block_of
from ..settings import Settings
from ..shared import disk
from ..shared.connections import PROBE_EVENT
from ..shared.disk import wait_until
from ..shared.errors import DkgError
from ..shared.text import Json, as_text, well_formed
from ..store.database import store_of
from ..store.entries import Hit
from ..store.notes import HOOKS_HAVE_RUN
from ..sync.waking import wake
from .callers import connection_of

_TRANSCRIPT_SECONDS = 1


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
        """Where the agent has gone in this turn."""
        return (Path(self.text("cwd")),) if self.text("cwd") else ()

    def is_developers(self) -> bool:
        """Not a sub-agent's, and not of Cursor, which can run Claude Code's hooks."""
        return not (self.fields.get("agent_id") or "cursor_version" in self.fields)

    def is_ephemeral(self) -> bool:
        """As far as that is known before the turn."""
        return not self.transcript

    def was_typed(self) -> bool:
        """At the end of a turn: whether its prompt was no scheduled job's."""
        return True

    def is_watched(self) -> bool:
        """Whether a notice would be seen."""
        return True


class ClaudeEvent(Event):
    turn_key = "prompt_id"

    def folder(self) -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR") or super().folder()  # cwd follows the agent's `cd`

    def visited(self) -> tuple[Path, ...]:
        if self.name != "Stop" or self.is_ephemeral():
            return super().visited()
        self._await_transcript()
        return (*folders_in_turn(Path(self.transcript), self.turn_id), *super().visited())

    def is_developers(self) -> bool:
        return super().is_developers() and not self.text("prompt").startswith("<task-notification>")

    def is_ephemeral(self) -> bool:
        return super().is_ephemeral() or os.environ.get("CLAUDE_CODE_STARTER_SAVES_NOTHING") == "1"

    def was_typed(self) -> bool:
        """Only the transcript tells. A session that is not kept has none."""
        return os.path.exists(self.transcript) and self._first_row().get("promptSource") != "system"

    def is_watched(self) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"

    def _await_transcript(self) -> None:
        """It is written a moment late, so a short turn may not be in it yet."""
        with suppress(DkgError):
            wait_until(lambda: bool(self._first_row()), _TRANSCRIPT_SECONDS, "")

    def _first_row(self) -> Json:
        """Of this turn."""
        return next(rows_of_turn(Path(self.transcript), self.turn_id), {})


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
    next(steps, None)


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
    prompt, asked_at, waiting = event.text("prompt"), time.time(), WaitingPrompts(settings)
    block = _fitting(recall(settings, prompt, DEADLINE_SECONDS, without_session=event.session_id))
    output = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": block}} if block else {}
    try:
        is_stored = _may_store(event, settings)
    except (DkgError, OSError) as error:
        output, is_stored = {**output, **_told(str(error))}, False
    if not is_stored:
        yield output
    else:
        with ExitStack() as stack:
            try:
                stack.enter_context(waiting.adding(event.session_id, event.turn_id, prompt, asked_at))
            except DkgError as error:
                output |= _told(f"This turn is not stored. {error}")
            yield output
    _note_hooks(settings)


def _stop(event: Event, settings: Settings) -> Iterator[Json]:
    from ..capture.remember import remember_turn  # which no prompt should wait for

    with WaitingPrompts(settings).taking(event.session_id, event.turn_id) as asked:
        if asked and _may_store(event, settings) and event.was_typed():
            reply = event.text("last_assistant_message")
            remember_turn(settings, Turn(event.session_id, event.turn_id, asked.text, reply, asked_at=asked.at))
    yield {}


_STEPS = {"SessionStart": _start, "UserPromptSubmit": _prompt, "Stop": _stop}


def _note_hooks(settings: Settings) -> None:
    """For health and `status`, since a host may not run them."""
    store, note = store_of(settings.account), settings.note_name(HOOKS_HAVE_RUN)
    if not store.read(lambda tables: tables.note(note)):
        store.write(lambda tables: tables.set_note(note, True))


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
