"""A hook's input, and what each host means by it."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from dkg_runtime.errors import DkgError
from dkg_runtime.locks import wait_until
from dkg_runtime.text import Json, as_text

from ..claude_transcript import folders_in_turn, rows_of_turn

_TRANSCRIPT_SECONDS = 1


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
