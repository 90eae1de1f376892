"""Generated transcripts in the shape of Prime Agent's: prompts, cells, their output, edits and status lines."""

from __future__ import annotations

import itertools
import json
import os
import random
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

START = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
_COST = {"input": 0.01, "output": 0.002, "cacheRead": 0, "cacheWrite": 0, "total": 0.012}
_USAGE = {"input": 9000, "output": 300, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 9300, "cost": _COST}
_MODEL = {"api": "openai-completions", "provider": "generated", "model": "generated-1", "usage": _USAGE}


def stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Corpus:
    """Seeded. `clock` moves a second with each entry, and a file's time is that of its last."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.clock = folder, START
        self.size = self.files = self.turns = 0
        self._chance = random.Random(1)
        words = ["".join(self._chance.choices("etaoinshrdlucmfwyp", k=2 + number % 8)) for number in range(5000)]
        self._prose = " ".join(self._chance.choices([*words, *["\n", '"x"'] * 200, "caf\u00e9", "timeout"], k=400_000))
        folder.mkdir(parents=True)

    def grow_to(self, size: int, session_size: int | None = None) -> None:
        """Without `session_size`, sessions have from 20 kB to 4 MB."""
        while self.size < size:
            self._write_session(session_size or int(20_000 * 200 ** self._chance.random()))

    def _write_session(self, size: int) -> None:
        self.files += 1
        path, parent = self.folder / f"session-{self.files}.jsonl", None
        header = {"type": "session", "version": 3, "id": path.stem, "cwd": f"/work/project-{self.files % 20}"}
        with path.open("wb") as stream:
            self.size += stream.write(_line({**header, "timestamp": stamp(self.clock), "rlmDepth": 0}))
            ids = (f"{number:08x}" for number in itertools.count())
            while stream.tell() < size:
                for entry, entry_id in zip(self._turn(), ids, strict=False):
                    self.clock += 1
                    links = {"type": None, "id": entry_id, "parentId": parent, "timestamp": stamp(self.clock)}
                    self.size += stream.write(_line(links | entry))
                    parent = entry_id
        os.utime(path, (self.clock, self.clock))

    def _turn(self) -> Iterator[dict[str, Any]]:
        self.turns += 1
        yield self._message("user", self._text(300))
        for _ in range(self._chance.randrange(6)):
            cell = self._message("assistant", self._text(150), **_MODEL, stopReason="toolUse")
            call = {"type": "toolCall", "id": "call_1", "name": "ipython", "arguments": {"code": self._text(300)}}
            cell["message"]["content"].append(call)
            yield cell
            output = self._text(2000)
            details: dict[str, Any] = {"durationMs": 62, "status": "ok", "stdout": output, "stderr": ""}
            if self._chance.random() < 0.25:
                path = f"/work/src/module_{self._chance.randrange(300)}.py"
                details["diffs"] = [
                    {"path": path, "oldStr": self._text(200), "newStr": self._text(300), "startLine": 1}
                ]
            yield self._message("toolResult", output, toolName="ipython", details=details, isError=False)
        yield self._message("assistant", self._text(800), **_MODEL, stopReason="stop")
        yield {"type": "agent_status", "status": {"summary": "", "taskState": "needs_input"}}

    def _message(self, role: str, text: str, **fields: Any) -> dict[str, Any]:
        content = [{"type": "text", "text": text}]
        return {
            "type": "message",
            "message": {"role": role, "content": content, "timestamp": int(self.clock * 1000), **fields},
        }

    def _text(self, mean_length: int) -> str:
        start = self._chance.randrange(len(self._prose) // 2)
        return self._prose[start : start + 2 + int(self._chance.expovariate(1 / mean_length))]


def _line(entry: dict[str, Any]) -> bytes:
    return json.dumps(entry, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
