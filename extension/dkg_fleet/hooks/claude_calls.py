"""What Claude Code's transcript says of a running turn, which a tool call is not told."""

from __future__ import annotations

import mmap
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..shared import disk
from ..shared.text import Json, as_text


def _rows_of_turn(transcript: Path, prompt_id: str) -> Iterator[Json]:
    """From its prompt to the end of the file. None while the prompt is not written yet."""
    with suppress(OSError, ValueError), transcript.open("rb") as file:
        rows = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if (position := rows.find(b'"promptId":"%b"' % prompt_id.encode())) >= 0:
            rows.seek(rows.rfind(b"\n", 0, position) + 1)
            yield from filter(None, map(disk.load_object, iter(rows.readline, b"")))


def turn_of_call(transcript: Path, tool_use_id: str) -> str | None:
    """The id of the prompt that a tool call answers, if the call is in this transcript."""
    with suppress(OSError, ValueError), transcript.open("rb") as file:
        rows = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if (position := rows.rfind(b'"id":"%b"' % tool_use_id.encode())) >= 0:
            found = re.compile(b'"promptId":"(.*?)"').match(rows, max(0, rows.rfind(b'"promptId":"', 0, position)))
            return found[1].decode() if found else ""
    return None


def folders_in_turn(transcript: Path, prompt_id: str) -> tuple[Path, ...]:
    """Each row has the folder that the agent's shell is in. The latest comes last."""
    folders = [as_text(row.get("cwd")) for row in _rows_of_turn(transcript, prompt_id)]
    return tuple(Path(folder) for folder in reversed(dict.fromkeys(reversed(folders))) if folder)
