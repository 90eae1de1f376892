"""Gemini CLI's transcripts. It writes a message again, under the same id, each time that a tool call advances."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import BinaryIO

from ..shared import disk
from ..shared.clock import Period, unix_seconds
from ..shared.text import Json, as_object, as_text
from .peeking import mapped, moment_of
from .reader import Header, Reader
from .typed import GEMINIS_REPLY_TO_A_SUMMARY, gemini_outcome, mark_of, typed_in_gemini
from .work import Step

_EDITORS = ("write_file", "replace")
_REPEATING_SECONDS = 1


class GeminiReader(Reader):
    title = "Gemini CLI"
    patterns = ("tmp/*/chats/session-*.json*",)
    other_format = "file from before Gemini CLI wrote JSON lines, which is not read"

    def __init__(self, stream: BinaryIO, cursor: Json, wanted: Collection[str] | None = None) -> None:
        folder = Path(stream.name).parent
        self._chats = folder if folder.name == "chats" else folder.parent  # a sub-agent's is one further down
        self._folder = disk.read_text(self._chats.parent / ".project_root").strip()
        self._calls: set[str] = set()  # that have ended
        self._repeats_until = 0.0  # a compaction writes the messages that it keeps again, under new ids
        super().__init__(stream, cursor, wanted)

    def header_in(self, row: Json) -> Header | None:
        if not ((session_id := as_text(row.get("sessionId"))) and self._folder):
            return None
        started_at = unix_seconds(as_text(row.get("startTime"))) or 0
        return Header(session_id, self._folder, started_at, is_sub_agents=row.get("kind") == "subagent")

    def opening_in(self, row: Json) -> str:
        prompt = typed_in_gemini(_text_of(row.get("content"))) if row.get("type") == "user" else ""
        is_persons = prompt and not (prompt.startswith("System: ") or self._is_summary(row))
        return mark_of(self.header.session_id, prompt) if is_persons and self.header else ""

    def take(self, row: Json) -> None:
        if self._is_summary(row):
            self._repeats_until = moment_of(row) + _REPEATING_SECONDS
        elif "$patch" in row:
            self._repeats_until = 0
        elif self._repeats_until and moment_of(row) < self._repeats_until:
            return
        elif mark := self.opening_in(row):
            if self.header and _text_of(row.get("content")).startswith("<hook_context>"):  # as only `-p` has it
                self.header = self.header._replace(is_headless=True)
            typed = typed_in_gemini(_text_of(row.get("displayContent") or row.get("content")))
            self.ask(as_text(row.get("id")), typed, row, mark=mark)
        elif row.get("type") == "gemini":
            self._take_answer(row)
        elif row.get("type") == "error":
            self.stop("error")
        elif row.get("type") == "info" and row.get("content") == "Request cancelled.":
            self.stop("aborted")

    def is_rewind(self, row: Json) -> bool:
        return "$rewindTo" in row

    def undone_by(self, rewind: Json) -> list[Period]:
        """The first that it undoes may be a copy by a compaction, whose original has the time of the turn."""
        until, target, is_a_copy = 0.0, None, False
        for row in (one for one in self.rows_back_to(b"") if moment_of(one)):
            until = until or moment_of(row)
            if not target:
                target = row if row.get("id") == rewind["$rewindTo"] else None
            elif is_a_copy and self.opening_in(row) == self.opening_in(target):
                return [(moment_of(row), until)]
            elif not is_a_copy and moment_of(row) < moment_of(target) - _REPEATING_SECONDS:
                break
            is_a_copy = is_a_copy or bool(target and self._is_summary(row))
        return [(moment_of(target), until)] if target else []

    def transcripts_of(self, sub_agent: str) -> Iterable[Path]:
        return self._chats.glob(f"*/{sub_agent}.jsonl")

    def _is_summary(self, row: Json) -> bool:
        """A person may quote its tag too, so the row after it decides."""
        if row.get("type") != "user" or "</state_snapshot>" not in _text_of(row.get("content")):
            return False
        rows = mapped(self.path)
        start = rows.find(b"\n", rows.find(as_text(row.get("id")).encode()) + 1) + 1
        return GEMINIS_REPLY_TO_A_SUMMARY in rows[start : rows.find(b"\n", start)]

    def _take_answer(self, row: Json) -> None:
        calls = row.get("toolCalls")
        self.answer(text := _text_of(row.get("content")), row)
        if not (isinstance(calls, list) and calls):
            if text.strip():
                self.stop()
        elif self.draft:
            self.draft.work(moment_of(row))
            for call in map(as_object, calls):
                if call.get("result") and (name := as_text(call.get("id"))) not in self._calls:
                    self._calls.add(name)
                    self.adopt_work_of(as_text(call.get("agentId")), call)
                    self.draft.visit(_folder_of(call, self._folder))
                    self.draft.work(moment_of(call), *_steps_in(call, moment_of(row)))
            if all(as_object(call).get("status") == "cancelled" for call in calls):
                self.stop("aborted")


def _steps_in(call: Json, began: float) -> list[Step]:
    arguments, result = as_object(call.get("args")), call["result"]
    if call.get("name") in _EDITORS and call.get("status") == "success":
        return [Step(changed=as_text(arguments.get("file_path")))]
    if call.get("name") != "run_shell_command" or call.get("status") == "cancelled" or not isinstance(result, list):
        return []
    response = as_object(as_object(as_object(result[0]).get("functionResponse")).get("response"))
    code, output = gemini_outcome(as_text(response.get("output")))
    return [Step.ran(as_text(arguments.get("command")), code, output, (began, moment_of(call)))]


def _folder_of(call: Json, folder: str) -> str:
    return (named := as_text(as_object(call.get("args")).get("dir_path"))) and str(Path(folder, named))


def _text_of(content: object) -> str:
    parts = (as_object(part) for part in content) if isinstance(content, list) else ()
    return as_text(content) or "".join(as_text(part.get("text")) for part in parts if not part.get("thought"))
