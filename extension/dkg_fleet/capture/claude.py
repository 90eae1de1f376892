"""Claude Code's transcripts."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import BinaryIO

from ..shared import disk
from ..shared.clock import Period
from ..shared.text import Json, as_object, as_text
from .peeking import moment_of
from .reader import Header, Reader
from .typed import CLAUDES_NOTIFICATION, tagged, typed_in_claude
from .work import Step

_NO_PROMPT = ("[Request interrupted by user", "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>")
_INTERRUPT, _BUILT_IN_COMMAND = _NO_PROMPT[0], "<command-name>"
_DELEGATING = ("Agent", "Task")
_EXIT = re.compile(r"Exit code (-?\d{1,9})\n?")
_PATHS = {"Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}


class ClaudeReader(Reader):
    title = "Claude Code"
    patterns = ("projects/*/*.jsonl",)

    def __init__(self, stream: BinaryIO, cursor: Json, wanted: Collection[str] | None = None) -> None:
        self._calls: dict[str, tuple[str, str, float]] = {}  # by id: the tool, its command or path, and when it began
        self._message_id: object = None  # of the answer that is being read, which has a row for each block
        self._command: Json = {}  # a built-in one's row, which is a prompt if the model answers it, as with /goal
        self._last_link: object = None  # the id of the last row of the conversation
        self._left_behind: list[Period] = []  # the prompts that a new branch has left, until it has an answer
        super().__init__(stream, cursor, wanted)

    def header_in(self, row: Json) -> Header | None:
        session_id, folder = as_text(row.get("sessionId")), as_text(row.get("cwd"))
        is_headless = as_text(row.get("entrypoint")).startswith("sdk-")
        return Header(session_id, folder, moment_of(row), is_headless) if session_id and folder else None

    def opening_in(self, row: Json) -> str:
        is_said = row.get("type") == "user" and not any(map(row.get, ("isMeta", "isCompactSummary", "isSidechain")))
        if not is_said or any(block.get("type") == "tool_result" for block in _blocks_of(row)):
            return ""
        # A fork gives its own promptId to the rows that it copies.
        turn_id = as_text(row.get("turnPromptId") or row.get("promptId") or row.get("uuid"))
        return "" if _text_of(row).startswith(_NO_PROMPT) else turn_id

    def take(self, row: Json) -> None:
        kind = None if row.get("isSidechain") and not self.delegated_by else row.get("type")
        if kind == "user":
            self._take_user(row)
        elif kind == "assistant":
            self._take_assistant(row)
        elif kind == "attachment":
            self._take_attachment(as_object(row.get("attachment")), row)
        elif kind == "system" and row.get("subtype") in ("stop_hook_summary", "turn_duration"):
            self.stop()
        elif "logicalParentUuid" in row and "messagesSummarized" not in as_object(row.get("compactMetadata")):
            self._follow_link(row["logicalParentUuid"])  # of a compaction, unless that is of some turns alone
        elif kind == "last-prompt" and row.get("explicit"):
            self.undo(self._left_behind)  # a second terminal branches off too, but writes no such row
        self._last_link = row.get("uuid") or self._last_link
        if self.draft and kind in ("user", "assistant") and not self._command:
            self.draft.visit(as_text(row.get("cwd")))
            self.draft.branch = as_text(row.get("gitBranch")) or self.draft.branch

    def transcripts_of(self, sub_agent: str) -> Iterable[Path]:
        """In any session's folder, since a fork does not copy them."""
        project = (*self.delegated_by, self.path)[0].parent
        return project.glob(f"*/subagents/agent-{sub_agent}.jsonl")

    def _take_user(self, row: Json) -> None:
        text, self._message_id = _text_of(row), None
        if text:
            self._follow_link(row.get("parentUuid", self._last_link))
        if turn_id := self.opening_in(row):
            self._take_prompt(turn_id, text, row)
        elif text.startswith(_INTERRUPT):
            self.stop("aborted")
        elif self.draft and (row.get("hookFeedback") or (row.get("isMeta") and text.startswith("Stop hook feedback"))):
            self.draft.work(moment_of(row))
        for block in _blocks_of(row):
            if call := self._calls.pop(as_text(block.get("tool_use_id")), None):
                self._take_result(*call, block, row)

    def _follow_link(self, parent: object) -> None:
        """After a rewind, or an Esc that took a prompt back, a row leaves its parent's last branch behind."""
        if parent == self._last_link:
            return
        rows = self.rows_back_to(b'"uuid":%b' % json.dumps(parent).encode() if parent else b"")
        links = [(row.get("parentUuid"), row["uuid"], self._asked_in(row)) for row in rows if as_text(row.get("uuid"))]
        left = {next((name for its_parent, name, _asked_at in links if its_parent == parent), None)}
        for its_parent, name, _asked_at in reversed(links):
            left.update([name] * (as_text(its_parent) in left))
        self._left_behind = [(asked_at, asked_at) for _parent, name, asked_at in links if asked_at and name in left]
        if self._left_behind:
            self.leave_turn()

    def _asked_in(self, row: Json) -> float:
        return moment_of(row) if self.opening_in(row) else 0

    def _take_prompt(self, turn_id: str, text: str, row: Json) -> None:
        self._command = {}
        if text.startswith(CLAUDES_NOTIFICATION):
            self.take_up_task(tagged("tool-use-id", text), turn_id)
            self.adopt_work_of(tagged("task-id", text), row)
        elif text.startswith(_BUILT_IN_COMMAND):
            if not (self.draft and self.draft.failure and not self.draft.is_over):  # as it is while the agent works
                self._command = row
                self.expect_prompt(turn_id)
        else:
            self._calls.clear()
            self.ask(turn_id, typed_in_claude(text), row, is_persons=row.get("promptSource") != "system")
            if self.draft and row.get("promptId") != row.get("turnPromptId", ""):  # a fork's copy, for all one can tell
                self.draft.may_have_another_id = True

    def _take_assistant(self, row: Json) -> None:
        message, self._left_behind = as_object(row.get("message")), []
        if row.get("isApiErrorMessage"):
            self.stop("error")
        if message.get("model") == "<synthetic>":
            return
        if command := self._command:
            self._command = {}
            self.ask(self.opening_in(command), typed_in_claude(_text_of(command)), command)
        if text := _text_of(row).strip():
            self.answer(text, row, is_more=message.get("id", "") == self._message_id)
            self._message_id = message.get("id")
        for block in (block for block in _blocks_of(row) if block.get("type") == "tool_use"):
            name, given = as_text(block.get("name")), as_object(block.get("input"))
            subject = as_text(given.get(_PATHS.get(name, "command")))
            self._calls[as_text(block.get("id"))] = name, subject, moment_of(row)
            if self.draft:
                self.draft.work(moment_of(row))

    def _take_attachment(self, attachment: Json, row: Json) -> None:
        """What arrives while the agent works. A prompt that a hook has blocked gets no such row."""
        if self.draft and attachment.get("type") == "queued_command":
            text = _text_in(attachment.get("prompt"))
            if text.startswith(CLAUDES_NOTIFICATION):
                self.draft.delegations.discard(tagged("tool-use-id", text))
                self.adopt_work_of(tagged("task-id", text), row)
            elif attachment.get("commandMode") == "prompt" and not attachment.get("isMeta"):
                self.draft.add_prompt(self.draft.ids[0], typed_in_claude(text))

    def _take_result(self, name: str, subject: str, began: float, block: Json, row: Json) -> None:
        result, steps = as_object(row.get("toolUseResult")), []
        if result.get("isAsync") or result.get("backgroundTaskId"):
            self.start_task(block["tool_use_id"], is_delegation=bool(result.get("isAsync")))
        if name in _DELEGATING or result.get("agentId"):
            self.adopt_work_of(as_text(result.get("agentId")) or self._sub_agent_of(block["tool_use_id"]), row)
        if name in _PATHS and subject and not block.get("is_error"):
            steps.append(Step(changed=subject))
        elif name == "Bash" and subject:
            output, span = _text_in(block.get("content")), (began, moment_of(row))
            if not block.get("is_error"):
                code = None if result.get("backgroundTaskId") else int("returnCodeInterpretation" in result)
                steps.append(Step.ran(subject, code, "" if code else output, span))
            elif failed := _EXIT.match(output):  # otherwise it was not allowed to run
                steps.append(Step.ran(subject, int(failed[1]), output[failed.end() :], span))
        if self.draft:
            self.draft.work(moment_of(row), *steps)

    def _sub_agent_of(self, call: str) -> str:
        """The result of one that was interrupted, or failed, does not name it."""
        notes = (*self.delegated_by, self.path)[0].with_suffix("").glob("subagents/agent-*.meta.json")
        names = (note.name for note in notes if disk.read_object(note).get("toolUseId") == call)
        return next(names, "").removeprefix("agent-").removesuffix(".meta.json")


def _blocks_of(row: Json) -> list[Json]:
    content = as_object(row.get("message")).get("content")
    return list(map(as_object, content)) if isinstance(content, list) else []


def _text_of(row: Json) -> str:
    return _text_in(as_object(row.get("message")).get("content"))


def _text_in(content: object) -> str:
    blocks = map(as_object, content) if isinstance(content, list) else ()
    return as_text(content) or "\n".join(as_text(one.get("text")) for one in blocks if one.get("type") == "text")
