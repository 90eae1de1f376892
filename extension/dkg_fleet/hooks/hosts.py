"""A hook's input, what each host means by it, and how it wants the answer."""

from __future__ import annotations

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from ..capture.peeking import mapped, moment_of, row_around
from ..capture.typed import (
    CLAUDES_NOTIFICATION,
    GEMINIS_REPLY_TO_A_SUMMARY,
    gemini_outcome,
    mark_of,
    typed_in_claude,
    typed_in_codex,
    typed_in_gemini,
)
from ..shared.clock import Period
from ..shared.connections import COPILOT, opencode_database
from ..shared.text import Json, as_object, as_text
from ..store.forks import Fork
from ..store.recollections import FAILURE, PROMPT, START
from ..trouble import names_trouble
from .callers import folder_of
from .claude_turns import unanswered_since

STOP = "stop"

_SECONDS_TO_START = 3  # that may pass between Claude Code's look at the clock and the hook's


class Event:
    compaction_sign = rewind_sign = b""  # in the transcript of a host that tells of none
    # The sources of a start before which it has dropped the last one's context, and those whose own it ignores.
    forgetful_starts: tuple[str, ...] = ()
    ignored_starts: tuple[str, ...] = ()
    turn_key = ""  # names the id that a prompt and its Stop share
    occasions: ClassVar[dict[str, str]] = {"SessionStart": START, "UserPromptSubmit": PROMPT, "Stop": STOP}

    def __init__(self, fields: Json) -> None:
        self.fields = fields
        self.name, self.transcript = self.text("hook_event_name"), self.text("transcript_path")
        self.session_id, self.turn_id = self.text("session_id"), self.text(self.turn_key)
        self.occasion = self.occasions.get(self.name, "")
        self.sub_agent, self.was_answered = self.text("agent_id"), False

    def text(self, key: str) -> str:
        return as_text(self.fields.get(key))

    def prompt(self) -> str:
        """As it was typed."""
        return self.text("prompt")

    def answer(self) -> str | None:
        """Of a turn that has ended. None if the host does not say."""
        return self.text("last_assistant_message")

    def command(self) -> str:
        return as_text(as_object(self.fields.get("tool_input")).get("command"))

    def outcome(self) -> tuple[bool, str]:
        """Whether the command has failed by its exit code, and its output."""
        return False, ""

    def follows_compaction(self) -> bool:
        return self.text("source") == "compact"

    def undone(self) -> list[Period]:
        """From when until when the session has been taken back, if this event can tell."""
        return []

    def fork(self) -> Fork | None:
        """Where the session has left another, if this event can tell."""
        return None

    def last_place_of(self, sign: bytes) -> int:
        """In the transcript, or 0."""
        return mapped(self.transcript).rfind(sign) + 1 if sign else 0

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

    def output(self, for_model: str = "", for_developer: str = "") -> str:
        context = {"hookEventName": self.name, "additionalContext": for_model}
        answer = {
            **({"hookSpecificOutput": context} if for_model else {}),
            **({"systemMessage": for_developer} if for_developer else {}),
        }
        return json.dumps(answer) if answer else ""


class ClaudeEvent(Event):
    turn_key = "prompt_id"
    occasions: ClassVar[dict[str, str]] = {**Event.occasions, "PostToolUseFailure": FAILURE, "PostToolUse": FAILURE}

    def prompt(self) -> str:
        return typed_in_claude(super().prompt())

    def undone(self) -> list[Period]:
        """An Esc before the answer takes a prompt back. Of a rewind, the file says nothing until after the next."""
        since = self.occasion == PROMPT and unanswered_since(Path(self.transcript), self.turn_id)
        return [(since, time.time())] if since else []

    def fork(self) -> Fork | None:
        """With --fork-session, it has no file yet and never names the parent. It counts whole seconds."""
        seconds = self.fields.get("seconds_since_last_response")
        if self.text("source") != "fork" or not isinstance(seconds, int):
            return None
        answered_at = time.time() - seconds
        return Fork(answered_at + 1, answered=(answered_at - _SECONDS_TO_START, answered_at + 1))

    def outcome(self) -> tuple[bool, str]:
        if self.text("error").startswith("Exit code "):
            return True, self.text("error").partition("\n")[2]
        response = as_object(self.fields.get("tool_response"))
        return False, "\n".join(as_text(response.get(stream)) for stream in ("stdout", "stderr"))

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

    def undone(self) -> list[Period]:
        if self.text("source") != "resume":
            return []
        from ..capture.codex import rewind_before  # which no prompt should wait for

        return rewind_before(self.transcript)

    def fork(self) -> Fork | None:
        if self.text("source") != "fork":
            return None
        from ..capture.codex import fork_in  # which no prompt should wait for

        return fork_in(self.transcript)

    def outcome(self) -> tuple[bool, str]:
        """Only the transcript has the code, and a session may keep none."""
        output = self.text("tool_response")
        return not self.fields["has_succeeded"] and bool(self.transcript or names_trouble(output)), output

    def is_watched(self) -> bool:
        with suppress(OSError), Path(self.transcript).open("rb") as rows:
            return b'"source":"exec"' not in rows.readline()
        return False


class GeminiEvent(Event):
    compaction_sign, rewind_sign = GEMINIS_REPLY_TO_A_SUMMARY, b'\n{"$rewindTo":'
    forgetful_starts = ignored_starts = ("resume", "clear")
    occasions: ClassVar[dict[str, str]] = {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "AfterTool": FAILURE,
        "AfterAgent": STOP,
    }

    def __init__(self, fields: Json) -> None:
        super().__init__(fields)
        self.turn_id = mark_of(self.session_id, self.prompt())
        self.sub_agent = self._delegation() if self.occasion == FAILURE else ""

    def _delegation(self) -> str:
        """A sub-agent's event looks like its parent's. But then the parent's last message has called no shell."""
        rows = mapped(self.transcript)
        message = row_around(rows.rfind(b'"toolCalls":[{'), rows)
        tools = {as_object(call).get("name") for call in message.get("toolCalls", ())}
        return as_text(message.get("id")) if "invoke_agent" in tools and self.text("tool_name") not in tools else ""

    def prompt(self) -> str:
        return typed_in_gemini(super().prompt())

    def answer(self) -> None:
        """It gives all that the model has said in the turn, run together."""

    def outcome(self) -> tuple[bool, str]:
        code, output = gemini_outcome(as_text(as_object(self.fields.get("tool_response")).get("llmContent")))
        return bool(code), output

    def is_watched(self) -> bool:
        return bool(self.fields["has_terminal"])


class CopilotEvent(Event):
    compaction_sign, rewind_sign = b'{"type":"session.compaction_complete"', b'"infoType":"rewind"'
    forgetful_starts = ("resume",)
    occasions: ClassVar[dict[str, str]] = {
        "sessionStart": START,
        "userPromptSubmitted": PROMPT,
        "postToolUse": FAILURE,
        "agentStop": STOP,
    }

    def __init__(self, fields: Json) -> None:
        names = {"session_id": "sessionId", "tool_input": "toolArgs", "agent_id": "agentId"}
        super().__init__({**fields, **{usual: fields.get(own) for usual, own in names.items()}})
        self.transcript = str(folder_of(COPILOT) / "session-state" / self.session_id / "events.jsonl")
        self.turn_id = mark_of(self.session_id, self.prompt()) if self.occasion == PROMPT else ""

    def answer(self) -> None:
        return None

    def fork(self) -> Fork | None:
        """Only a message to the developer tells. Its first prompt's hook may run before that of its start."""
        rows = mapped(self.transcript)
        row = row_around(rows.rfind(b'"infoType":"fork"'), rows)
        message = as_text(as_object(row.get("data")).get("message"))
        found = message and re.fullmatch(r"(?s).*\(([\w-]+)\) as .*\(([\w-]+)\)\.", message)
        return Fork(moment_of(row), found[1]) if found and found[2] == self.session_id else None

    def outcome(self) -> tuple[bool, str]:
        result = as_text(as_object(self.fields.get("toolResult")).get("textResultForLlm"))
        output, _line_end, last = result.rpartition("\n")
        return " with exit code " in last and not last.endswith(" 0>"), output

    def is_watched(self) -> bool:
        return bool(self.fields["has_terminal"])

    def output(self, for_model: str = "", for_developer: str = "") -> str:
        """It shows the developer a hook's progress lines, and takes the rest for the answer."""
        lines = [json.dumps({"type": "progress", "message": line}) for line in for_developer.splitlines()]
        return "\n".join([*lines, *[json.dumps({"additionalContext": for_model})] * bool(for_model), ""])


class OpenCodeEvent(Event):
    """As extension/opencode/plugin.js makes it."""

    turn_key = "turn_id"
    occasions: ClassVar[dict[str, str]] = {**Event.occasions, "Failure": FAILURE}

    def __init__(self, fields: Json) -> None:
        super().__init__(fields)
        self.transcript = f"{opencode_database(Path.home())}#{self.session_id}"

    def undone(self) -> list[Period]:
        if self.text("source") != "undo":
            return []
        from ..capture.opencode import last_message_at  # which no prompt should wait for

        return [(last_message_at(self.transcript), time.time())]

    def fork(self) -> Fork | None:
        """It copies the messages with their times, and does not name the parent. A turn ends as its answer begins."""
        if self.text("source") != "startup":
            return None
        from ..capture.opencode import last_answer_in  # which no prompt should wait for

        began, ended = last_answer_in(self.transcript)
        return Fork(max(began, ended), answered=(began, began)) if began else None

    def outcome(self) -> tuple[bool, str]:
        return bool(self.fields.get("exit")), self.text("output")

    def is_watched(self) -> bool:
        return not self.fields.get("is_headless")


EVENTS = {
    "claude": ClaudeEvent,
    "codex": CodexEvent,
    "gemini": GeminiEvent,
    "copilot": CopilotEvent,
    "opencode": OpenCodeEvent,
}
