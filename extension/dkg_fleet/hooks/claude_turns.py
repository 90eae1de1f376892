"""What Claude Code's transcript says of its last turn, which a hook or a tool call is not told."""

from __future__ import annotations

import re
from pathlib import Path

from ..capture.peeking import mapped, moment_of, row_around
from ..shared import disk
from ..shared.text import as_text


def unanswered_since(transcript: Path, prompt_id: str) -> float | None:
    """The time of another prompt that neither an answer nor an interrupt has followed."""
    rows = mapped(transcript)
    answered = rows.rfind(b'"type":"assistant"') + 1
    start = max(answered, rows.rfind(b"[Request interrupted by user", answered))
    asked = row_around(rows.rfind(b'"turnPromptId":"', start), rows)
    # What is typed into a running turn has that turn's id.
    return moment_of(asked) if asked.get("promptId", prompt_id) != prompt_id else None


def turn_of_call(transcript: Path, tool_use_id: str) -> str | None:
    """The id of the prompt that a tool call answers, if the call is in this transcript."""
    rows = mapped(transcript)
    if (position := rows.rfind(b'"id":"%b"' % tool_use_id.encode())) < 0:
        return None
    found = re.compile(b'"promptId":"(.*?)"').match(rows, max(0, rows.rfind(b'"promptId":"', 0, position)))
    return found[1].decode() if found else ""


def folders_in_turn(transcript: Path, prompt_id: str) -> tuple[Path, ...]:
    """Each row has the folder that the agent's shell is in. The latest comes last."""
    rows = mapped(transcript)
    position = rows.find(b'"promptId":"%b"' % prompt_id.encode())
    lines = rows[rows.rfind(b"\n", 0, position) + 1 :].splitlines() if position >= 0 else []
    folders = [as_text(row.get("cwd")) for row in map(disk.load_object, lines) if row]
    return tuple(Path(folder) for folder in reversed(dict.fromkeys(reversed(folders))) if folder)
