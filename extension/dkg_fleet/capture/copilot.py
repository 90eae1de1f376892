"""Copilot CLI's transcripts, which are the events of a session."""

from __future__ import annotations

from collections.abc import Collection
from typing import BinaryIO

from ..shared.clock import Period
from ..shared.text import Json, as_object, as_text
from .drafts import Draft
from .peeking import moment_of
from .reader import Header, Reader
from .typed import mark_of
from .work import Step


class CopilotReader(Reader):
    title = "Copilot CLI"
    patterns = ("session-state/*/events.jsonl",)

    def __init__(self, stream: BinaryIO, cursor: Json, wanted: Collection[str] | None = None) -> None:
        self._commands: dict[str, tuple[str, float]] = {}  # by the call's id, each with when it began
        super().__init__(stream, cursor, wanted)

    def header_in(self, row: Json) -> Header | None:
        data = as_object(row.get("data"))
        context = as_object(data.get("context"))
        session_id, folder = as_text(data.get("sessionId")), as_text(context.get("cwd"))
        if not (row.get("type") == "session.start" and session_id and folder):
            return None
        return Header(session_id, folder, moment_of(row), branch=as_text(context.get("branch")))

    def opening_in(self, row: Json) -> str:
        """A skill, a sub-agent and autopilot send such messages too."""
        data = as_object(row.get("data"))
        is_persons = data.get("source") in (None, "user") and not (
            row.get("agentId") or data.get("isAutopilotContinuation")
        )
        is_prompt = row.get("type") == "user.message" and is_persons
        return mark_of(self.header.session_id, as_text(data.get("content"))) if is_prompt and self.header else ""

    def take(self, row: Json) -> None:
        kind, data = row.get("type"), as_object(row.get("data"))
        if row.get("agentId") or data.get("parentToolCallId"):
            if self.draft:  # a sub-agent's, which does not reopen the turn
                work = self.draft.blank()
                self._take_work(work, as_text(kind), data, moment_of(row))
                self.draft.adopt(as_text(row.get("id")), work)
        elif mark := self.opening_in(row):
            self.ask(as_text(data.get("messageId") or row.get("id")), as_text(data.get("content")), row, mark=mark)
        elif kind == "assistant.message":
            self.answer(as_text(data.get("content")), row, is_more=bool(data.get("chunkIndex")))
            if not data.get("toolRequests"):
                self.stop()
        elif kind in ("abort", "session.error"):
            self.stop("aborted" if kind == "abort" else "error")
        elif kind == "hook.start" and self.header and as_object(data.get("input")).get("initialPrompt"):
            self.header = self.header._replace(is_headless=True)
        elif self.draft:
            self._take_work(self.draft, as_text(kind), data, moment_of(row))

    def is_rewind(self, row: Json) -> bool:
        return row.get("type") == "session.info" and as_object(row.get("data")).get("infoType") == "rewind"

    def undone_by(self, rewind: Json) -> list[Period]:
        """It has cut their rows off."""
        last = moment_of(next(self.rows_back_to(b""), {}))
        return [(last + 0.001, moment_of(rewind))] if last else []

    def _take_work(self, draft: Draft, kind: str, data: Json, moment: float) -> None:
        call = as_text(data.get("toolCallId"))
        if kind == "session.context_changed":
            draft.visit(as_text(data.get("cwd")))
        elif kind == "tool.execution_start":
            draft.work(moment)
            if data.get("toolName") == "bash":
                self._commands[call] = as_text(as_object(data.get("arguments")).get("command")), moment
        elif kind == "tool.execution_complete" and data.get("success"):
            edits = data["fileEdits"] if isinstance(data.get("fileEdits"), list) else ()
            steps = [Step(changed=as_text(as_object(edit).get("path"))) for edit in edits]
            if command := self._commands.pop(call, None):
                code, result = as_object(data.get("shellExecution")).get("exitCode"), as_object(data.get("result"))
                output = as_text(result.get("detailedContent") or result.get("content")).partition("<shellId: ")[0]
                steps.append(
                    Step.ran(command[0], code if isinstance(code, int) else None, output, (command[1], moment))
                )
            draft.work(moment, *steps)
