"""What the entries of a transcript say. Any part of one may have the wrong shape."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...shared.clock import unix_seconds
from ...shared.text import Json, as_object, as_text, well_formed
from ..turns import Turn

Entry = dict[str, Any]
Message = dict[str, Any]

# A bridge marks the prompts that it injects, and OriginTrail's leaves the mark in the transcript.
# The service cannot take its mark out again, so that is one invisible character.
BRIDGE_MARK = "\u2063"
_BRIDGE_TAG = re.compile("\u2063dkg-(?:fleet|bridge)-turn:[0-9a-f-]{36}\u2063|^\u2063")
_SKILL = re.compile(r'<skill name="([^"]+)" location="[^"]*">\n.*?\n</skill>(?:\n\n|\Z)', re.S)
_FILE = re.compile(r'<file name="([^"]+)">.*?</file>\n', re.S)


NODE_ID = re.compile(r"[A-Za-z0-9._:-]{1,200}")
MARKER = "dkg.turn-id"

_MORE_MAY_FOLLOW = (None, "toolUse", "error")


class Change(NamedTuple):
    path: str
    old: str
    new: str


def message_in(entry: Entry, depth: int = 0) -> Message | None:
    """A sub-agent has no user: its prompts come from its parent. What other agents say has the role `agent`."""
    kind = entry["type"]
    if kind == "message":
        message = entry.get("message")
        return message if isinstance(message, dict) else None
    if kind == "custom_message" and entry.get("customType") == "agent_message":
        details = as_object(entry.get("details"))
        is_task = depth and details.get("fromRelationship", "parent") == "parent"
        return {"role": "user" if is_task else "agent", "content": details.get("message") or entry.get("content")}
    return None


def text_of(message: Message) -> str:
    """Without thinking, tool calls, images and a bridge's marks."""
    text = raw_text_of(message)
    return _BRIDGE_TAG.sub("", text) if BRIDGE_MARK in text and message.get("role") == "user" else text


def raw_text_of(message: Message) -> str:
    content = message.get("content")
    text = content if isinstance(content, str) else ""
    if isinstance(content, list):
        for block in content:
            if isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str):
                text += block["text"]
    return text


def typed_text_of(prompt: Message) -> str:
    """Without what the agent put in for `/skill:name` and `@file`. A live session also says what a template was."""
    if typed := as_text(prompt.get("typed")):
        return typed
    text, words, position = text_of(prompt), [], 0
    if skill := _SKILL.match(text):
        return f"/skill:{skill[1]} {text[skill.end() :]}".strip()
    while attached := _FILE.match(text, position):
        words.append(f"@{attached[1]}")
        position = attached.end()
    return " ".join([*words, text[position:]])


def changes_in(result: Message) -> list[Change]:
    diffs = as_object(result.get("details")).get("diffs")
    if not isinstance(diffs, list):
        return []
    edits = (diff for diff in map(as_object, diffs) if as_text(diff.get("path")))
    return [Change(diff["path"], as_text(diff.get("oldStr")), as_text(diff.get("newStr"))) for diff in edits]


@dataclass
class Exchange:
    """A prompt and its answers so far. It holds offsets in place of text, so a long session takes little memory."""

    prompt_id: str
    asked_at: float
    ended_at: float
    offsets: list[int]  # of the prompt, then of each part of the reply
    stop_reason: str | None = None
    correlation_id: str | None = None  # of a prompt that came through the bridge

    @property
    def is_running(self) -> bool:
        return self.stop_reason in (None, "toolUse")

    @property
    def may_be_retried(self) -> bool:
        """Prime Agent does not say whether it will."""
        return self.stop_reason == "error"

    @property
    def was_called_off(self) -> bool:
        """Before a word of its answer, so that there is nothing to store."""
        return self.stop_reason == "aborted" and len(self.offsets) == 1

    def texts(self, entry_at: Callable[[int], Entry]) -> tuple[str, str]:
        prompt, *parts = (message_in(entry_at(offset)) or {} for offset in self.offsets)
        return typed_text_of(prompt), "\n\n".join(text_of(part).strip() for part in parts)

    def turn(self, entry_at: Callable[[int], Entry], session_id: str, turn_id: str) -> Turn:
        failure = self.stop_reason if self.stop_reason in ("aborted", "error") else None
        return Turn(session_id, turn_id, *self.texts(entry_at), failure, self.asked_at, self.ended_at)


def exchanges_in(branch: Iterable[tuple[int, Entry]]) -> list[Exchange]:
    """Oldest first, from entries with their offsets that come newest first."""
    exchanges: list[Exchange] = []
    correlation_ids = {}
    answers: list[tuple[int | None, str, object]] = []  # since the prompt: offset if it has text, stop reason, time
    for offset, entry in branch:
        message = message_in(entry) or {}
        role = message.get("role")
        if role == "assistant":
            stop_reason = as_text(message.get("stopReason")) or "stop"
            if stop_reason not in _MORE_MAY_FOLLOW:
                answers.clear()  # the run ended here; later answers are to something that no user said
            # A retry says it all again, so the part before an error does not count.
            has_text = stop_reason != "error" and text_of(message).strip()
            answers.append((offset if has_text else None, stop_reason, entry.get("timestamp")))
        elif role == "user":
            parts = [part for part, *_rest in reversed(answers) if part is not None]
            last_reason, ended = answers[0][1:] if answers else (None, entry.get("timestamp"))
            times = (unix_seconds(as_text(stamp)) or 0 for stamp in (entry.get("timestamp"), ended))
            exchanges.append(Exchange(prompt_id(message), next(times), next(times), [offset, *parts], last_reason))
            answers.clear()
        elif entry.get("customType") == MARKER:
            marker = as_object(entry.get("data"))
            if NODE_ID.fullmatch(as_text(marker.get("turnId"))):
                correlation_ids[as_text(marker.get("promptId"))] = marker["turnId"]
    for exchange in exchanges:
        exchange.correlation_id = correlation_ids.get(exchange.prompt_id)
    return exchanges[::-1]


def marker_for(prompt: Message, correlation_id: str) -> Json | None:
    """The node stores a turn from its UI under the correlation id. With the same id, ours is no second copy."""
    data = {"formatVersion": 1, "promptId": prompt_id(prompt), "turnId": correlation_id}
    return {"type": "custom", "customType": MARKER, "data": data} if NODE_ID.fullmatch(correlation_id) else None


def prompt_id(prompt: Message) -> str:
    """A fork repeats a prompt with its time, and so with its id."""
    timestamp = prompt.get("timestamp")
    digest = hashlib.sha256(well_formed(text_of(prompt)).encode()).hexdigest()
    return f"{timestamp if isinstance(timestamp, int) else 0}-{digest[:16]}"
