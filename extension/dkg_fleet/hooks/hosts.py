"""A hook's input, what each host means by it, and how it wants the answer."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from ..capture.typed import CLAUDES_NOTIFICATION, typed_in_claude, typed_in_codex
from ..shared.text import Json, as_object, as_text
from ..store.recollections import FAILURE, PROMPT, START
from ..trouble import names_trouble

STOP = "stop"


class Event:
    turn_key = ""  # names the id that a prompt and its Stop share
    occasions: ClassVar[dict[str, str]] = {"SessionStart": START, "UserPromptSubmit": PROMPT, "Stop": STOP}

    def __init__(self, fields: Json) -> None:
        self.fields = fields
        self.name, self.transcript = self.text("hook_event_name"), self.text("transcript_path")
        self.session_id, self.turn_id = self.text("session_id"), self.text(self.turn_key)
        self.occasion = self.occasions.get(self.name, "")
        self.sub_agent = self.text("agent_id")

    def text(self, key: str) -> str:
        return as_text(self.fields.get(key))

    def prompt(self) -> str:
        """As it was typed."""
        return self.text("prompt")

    def command(self) -> str:
        return as_text(as_object(self.fields.get("tool_input")).get("command"))

    def failed_output(self) -> str:
        """Empty if the command did not fail."""
        return ""

    def follows_compaction(self) -> bool:
        return self.text("source") == "compact"

    def folder(self) -> str:
        """Where the session runs."""
        return self.text("cwd")

    def visited(self) -> tuple[Path, ...]:
        """Where the agent is now."""
        return (Path(self.text("cwd")),) if self.text("cwd") else ()

    def is_for_us(self) -> bool:
        """A sub-agent gets only fixes. Cursor can run Claude Code's hooks."""
        return not ((self.sub_agent and self.occasion != FAILURE) or "cursor_version" in self.fields)

    def is_ephemeral(self) -> bool:
        """As far as that is known before the turn."""
        return not self.transcript

    def is_watched(self) -> bool:
        """Whether a notice would be seen."""
        return True

    def output(self, for_model: str = "", for_developer: str = "") -> Json:
        context = {"hookEventName": self.name, "additionalContext": for_model}
        return {
            **({"hookSpecificOutput": context} if for_model else {}),
            **({"systemMessage": for_developer} if for_developer else {}),
        }


class ClaudeEvent(Event):
    turn_key = "prompt_id"
    occasions: ClassVar[dict[str, str]] = {**Event.occasions, "PostToolUseFailure": FAILURE}

    def prompt(self) -> str:
        return typed_in_claude(super().prompt())

    def failed_output(self) -> str:
        return self.text("error").partition("\n")[2] if self.text("error").startswith("Exit code ") else ""

    def folder(self) -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR") or super().folder()  # cwd follows the agent's `cd`

    def is_for_us(self) -> bool:
        return super().is_for_us() and not self.text("prompt").startswith(CLAUDES_NOTIFICATION)

    def is_ephemeral(self) -> bool:
        return super().is_ephemeral() or os.environ.get("CLAUDE_CODE_STARTER_SAVES_NOTHING") == "1"

    def is_watched(self) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"


class CodexEvent(Event):
    turn_key = "turn_id"
    occasions: ClassVar[dict[str, str]] = {**Event.occasions, "PostToolUse": FAILURE}

    def prompt(self) -> str:
        return typed_in_codex(super().prompt())

    def failed_output(self) -> str:
        """A success gets here only if the transcript does not show it, as in a session that keeps none."""
        output = self.text("tool_response")
        return output if self.transcript or names_trouble(output) else ""

    def is_watched(self) -> bool:
        with suppress(OSError), Path(self.transcript).open("rb") as rows:
            return b'"source":"exec"' not in rows.readline()
        return False


EVENTS = {"claude": ClaudeEvent, "codex": CodexEvent}
