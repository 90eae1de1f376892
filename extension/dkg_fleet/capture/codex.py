"""Codex's transcripts, by their `event_msg` rows. The other rows say the same again, with what hooks have added."""

from __future__ import annotations

import glob
import os
import shlex
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

from ..shared.clock import Period
from ..shared.text import Json, as_object, as_text
from ..store.forks import Fork
from .lines import open_transcript
from .peeking import mapped, moment_of, row_around
from .reader import Header, Reader
from .typed import typed_in_codex
from .work import Step

_NO_PROMPT = ("<subagent_notification>", "<turn_aborted>", "<environment_context>")


class CodexReader(Reader):
    title = "Codex"
    patterns = ("sessions/*/*/*/*.jsonl*", "archived_sessions/*.jsonl*")

    def __init__(self, stream: BinaryIO, cursor: Json, wanted: Collection[str] | None = None) -> None:
        self._turn_id = self._folder = ""
        self._called_at: dict[str, float] = {}  # by the call's id. The start that a command's own row gives is late
        self._is_unprompted = False  # a run has begun, and no prompt has come with it
        super().__init__(stream, cursor, wanted)

    def header_in(self, row: Json) -> Header | None:
        meta = as_object(row.get("payload"))
        session_id, folder, source = as_text(meta.get("id")), as_text(meta.get("cwd")), meta.get("source")
        if not (row.get("type") == "session_meta" and session_id and folder):
            return None
        is_sub_agents = meta.get("thread_source") == "subagent" or "subagent" in as_object(source)
        branch = as_text(as_object(meta.get("git")).get("branch"))
        return Header(session_id, folder, moment_of(row), source == "exec", is_sub_agents, branch)

    def opening_in(self, row: Json) -> str:
        event = as_object(row.get("payload"))
        return as_text(event.get("turn_id")) if event.get("type") == "task_started" else ""

    def take(self, row: Json) -> None:
        event = as_object(row.get("payload"))
        kind = event.get("type") if row.get("type") == "event_msg" else row.get("type")
        if kind == "task_started":
            self._turn_id, self._is_unprompted = self.opening_in(row), True
            self._called_at.clear()
            self.expect_prompt(self._turn_id)
        elif kind == "response_item" and event.get("type") == "function_call":
            self._called_at[as_text(event.get("call_id"))] = moment_of(row)
        elif kind == "turn_context":
            self._folder = as_text(event.get("cwd"))
        elif kind == "item_completed":
            self._take_item(as_object(event.get("item")), event, row)
        elif kind in ("user_message", "agent_message"):  # of earlier versions
            name, content = kind.title().replace("_", ""), [{"text": event.get("message")}]
            self._take_item({"type": name, "content": content}, event, row)
        elif kind in ("task_complete", "turn_aborted"):
            self._turn_id = ""
            self.stop("aborted" if kind == "turn_aborted" else "error" if event.get("error") else None)

    def is_rewind(self, row: Json) -> bool:
        """The session then goes on in a new file, which is named after it and a new id."""
        return row.get("type") == "session_meta" and f"{as_object(row.get('payload')).get('id')}_" in self.path.name

    def undone_by(self, rewind: Json) -> list[Period]:
        """Its header says how much of the old file still holds, if any does."""
        if not (base := as_object(as_object(rewind.get("payload")).get("history_base"))):
            return [(0, moment_of(rewind))]
        if isinstance(offset := base.get("end_byte_offset"), int):
            rows = (row_around(offset, mapped(path)) for path in self.transcripts_of(as_text(base.get("thread_id"))))
            return [(since, moment_of(rewind)) for since in map(moment_of, rows) if since]
        return []

    def transcripts_of(self, thread: str) -> Iterable[Path]:
        return _transcripts_beside(self.path, thread)

    def _take_item(self, item: Json, event: Json, row: Json) -> None:
        kind, text = item.get("type"), _text_of(item)
        self._follow_sub_agents(item, row)
        if kind == "UserMessage" and not text.startswith(_NO_PROMPT):
            turn_id = as_text(event.get("turn_id")) or self._turn_id or str(round(1000 * moment_of(row)))
            self._is_unprompted = False
            self.ask(turn_id, typed_in_codex(text), row)
            if self.draft:
                self.draft.visit(self._folder)
        elif kind in ("AgentMessage", "CommandExecution", "FileChange", "HookPrompt"):
            self._go_on_unprompted()
            self.answer(text if kind == "AgentMessage" else "", row)
            if self.draft and kind != "AgentMessage":
                self.draft.visit(_path_in(as_text(item.get("cwd"))))
                self.draft.work(moment_of(row), *_steps_in(item, event, self._called_at.get(as_text(item.get("id")))))

    def _follow_sub_agents(self, item: Json, row: Json) -> None:
        """One that has ended has its outcome for a state. A report may also reach an answer without such a row."""
        if not self.draft:
            return
        is_an_answer = item.get("type") == "AgentMessage" and item.get("phase") != "commentary"
        states = as_object(item.get("agents_states"))
        self.draft.sub_agents = dict.fromkeys(states, 0) | self.draft.sub_agents
        for sub_agent in list(self.draft.sub_agents):
            if is_an_answer or as_object(states.get(sub_agent)):
                self.adopt_work_of(sub_agent, row)

    def _go_on_unprompted(self) -> None:
        """As a goal or a sub-agent's report has it do."""
        if self._is_unprompted:
            self._is_unprompted = False
            self.stop()
            if self.draft:
                self.draft.resume(was_delegated=True)


def rewind_before(transcript: str) -> list[Period]:
    """What was taken back of the session, if that is why it has this file."""
    with suppress(OSError), open_transcript(transcript) as stream:
        reader, header = CodexReader(stream, {}), row_around(0, mapped(transcript))
        return reader.undone_by(header) if reader.is_rewind(header) else []
    return []


def fork_in(transcript: str) -> Fork | None:
    """None too if the parent was compacted or rewound after its last prompt, of which no hook has been told yet."""
    meta = as_object(row_around(0, mapped(transcript)).get("payload"))
    parent, base = as_text(meta.get("forked_from_id")), as_object(meta.get("history_base"))
    if parent and isinstance(end := base.get("end_byte_offset"), int):
        for rows in map(mapped, _transcripts_beside(Path(transcript), as_text(base.get("thread_id")))):
            if rows.rfind(b'"type":"UserMessage"', 0, end) > rows.rfind(b'"type":"compacted"', 0, end):
                return Fork(moment_of(row_around(end - 1, rows)), parent)
    return None


def _transcripts_beside(transcript: Path, thread: str) -> Iterable[Path]:
    folder = next((one.parent for one in transcript.parents if one.name.endswith("sessions")), transcript.parent)
    ending = f"[-_]{glob.escape(thread)}.jsonl"
    return (path for one in CodexReader.patterns for path in folder.glob(one.replace(".jsonl*", ending)))


def _steps_in(item: Json, event: Json, called_at: float | None) -> list[Step]:
    if item["type"] == "FileChange":
        return [Step(changed=path) for path in as_object(item.get("changes")) if item.get("status") == "completed"]
    words, code = item.get("command"), item.get("exit_code")
    if not isinstance(words, list) or not words or item.get("status") == "declined":
        return []
    words = list(map(str, words))
    is_script = len(words) == 3 and os.path.basename(words[0]).endswith("sh") and words[1] in ("-c", "-lc")
    began, ended = (
        one / 1000 if isinstance(one, int) else 0 for one in map(event.get, ("started_at_ms", "completed_at_ms"))
    )
    command, output = words[2] if is_script else shlex.join(words), as_text(item.get("aggregated_output"))
    return [Step.ran(command, code if isinstance(code, int) else None, output, (called_at or began, ended))]


def _text_of(item: Json) -> str:
    content = item.get("content")
    return "".join(as_text(as_object(part).get("text")) for part in (content if isinstance(content, list) else ()))


def _path_in(place: str) -> str:
    return unquote(place.removeprefix("file://")) if place.startswith("file://") else place
