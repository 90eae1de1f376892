"""What the entries of a transcript say. Any part of one may have the wrong shape."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ...shared.text import Json, as_object, as_text
from ..turns import id_of_prompt

Entry = dict[str, Any]
Message = dict[str, Any]

# A bridge marks the prompts that it injects, and OriginTrail's leaves the mark in the transcript.
# The service cannot take its mark out again, so that is one invisible character.
BRIDGE_MARK = "\u2063"
_BRIDGE_TAG = re.compile("\u2063dkg-(?:fleet|bridge)-turn:[0-9a-f-]{36}\u2063|^\u2063")
_EXIT = re.compile(r"\s*Command exited with code (-?\d{1,9})\s*\Z")
_SKILL = re.compile(r'<skill name="([^"]+)" location="[^"]*">\n.*?\n</skill>(?:\n\n|\Z)', re.S)
_FILE = re.compile(r'<file name="([^"]+)">.*?</file>\n', re.S)


NODE_ID = re.compile(r"[A-Za-z0-9._:-]{1,200}")
MARKER = "dkg.turn-id"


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


def marker_for(prompt: Message, correlation_id: str) -> Json | None:
    """The node stores a turn from its UI under the correlation id. With the same id, ours is no second copy."""
    data = {"formatVersion": 1, "promptId": prompt_id(prompt), "turnId": correlation_id}
    return {"type": "custom", "customType": MARKER, "data": data} if NODE_ID.fullmatch(correlation_id) else None


def prompt_id(prompt: Message) -> str:
    timestamp = prompt.get("timestamp")
    return id_of_prompt(timestamp if isinstance(timestamp, int) else 0, text_of(prompt))


def without_exit_code(output: str) -> tuple[str, int | None]:
    """The output of a command that failed, and the code that the agent has put below it, if it has."""
    exited = _EXIT.search(output, max(0, len(output) - 100))
    return (output[: exited.start()], int(exited[1])) if exited else (output, None)
