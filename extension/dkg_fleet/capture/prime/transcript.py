"""A transcript of Prime Agent or pi: its header, and its entries from the newest back."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple, TypeVar

from ...shared.clock import unix_seconds
from ...shared.disk import MIB
from ...shared.text import well_formed
from ..damage import Damage
from ..lines import LONGEST_LINE, backwards, open_transcript, row_in
from .messages import Entry, message_in
from .places import Source

T = TypeVar("T")

_VERSIONS = (1, 2, 3)
_TYPES = frozenset(
    {"message", "custom_message", "custom", "compaction", "branch_summary", "context_edit", "label", "usage"}
    | {"model_change", "thinking_level_change", "service_tier_change", "session_state", "session_info", "git_state"}
    | {"agent_status", "child_usage_attributed"}
)
_LINKS = re.compile(rb'"id": ?"([\w-]+)", ?"parentId": ?(?:"([\w-]+)"|null)')
_ANY = object()  # in place of an id: the nearest entry will do


class NotATranscriptError(Exception):
    """The message is the kind of damage."""


class Header(NamedTuple):
    id: str
    cwd: str
    started_at: str
    depth: int
    forked_from: str | None  # the name of a file; its folder may have changed since

    @classmethod
    def parse(cls, line: bytes, source: Source) -> Header:
        if not line:
            raise NotATranscriptError("empty file")
        fields = row_in(line) or {}
        if fields.get("type") == "session" and fields.get("version", 1) not in _VERSIONS:
            raise NotATranscriptError("file of an unknown format version")
        texts = [well_formed(fields[key]) for key in ("id", "cwd", "timestamp") if isinstance(fields.get(key), str)]
        if fields.get("type") != "session" or len(texts) < 3 or not texts[0] or unix_seconds(texts[2]) is None:
            raise NotATranscriptError("file without a session header")
        depth, parent = fields.get("rlmDepth"), fields.get("parentSession")
        depth = max(depth if isinstance(depth, int) else 0, len(source.ancestors))
        return cls(texts[0], texts[1], texts[2], depth, os.path.basename(parent) if isinstance(parent, str) else None)

    @property
    def start(self) -> float:
        return unix_seconds(self.started_at) or 0


def read(source: Source, damage: Damage, work: Callable[[Transcript], T]) -> T | None:
    """What `work` makes of the open transcript, or None if the file cannot be read as one."""
    try:
        with open_transcript(source.path) as stream:
            return work(Transcript(source, stream, damage))
    except NotATranscriptError as error:
        damage.note(str(error), source.path)
    except OSError:
        damage.note("unreadable file", source.path)
    return None


class Transcript:
    def __init__(self, source: Source, stream: BinaryIO, damage: Damage) -> None:
        self.source, self._stream, self.damage = source, stream, damage
        self._end = os.fstat(stream.fileno()).st_size
        lines = iter(lambda: stream.readline(LONGEST_LINE + 1), b"") if self._end else ()
        self.header = Header.parse(next((line for line in lines if line.strip()), b""), source)
        self._start = stream.tell()
        self._noted_from = self._end

    def branch(self, *, quietly: bool = False) -> Iterator[tuple[int, Entry]]:
        """The entries with their offsets, newest first. Where a link is broken, the line above stands in."""
        self._noted_from = 0 if quietly else self._end
        wanted: object = _ANY
        end = self._end
        offsets: dict[object, int] | None = None  # of all ids, once one has been sought in vain: that stays linear
        while True:
            passed: dict[object, int] = {}
            for offset, line in backwards(self._stream.fileno(), self._start, end):
                entry = self._entry(offset, line)
                if not (entry["type"] if wanted is _ANY else wanted is not None and entry.get("id") == wanted):
                    if isinstance(entry.get("id"), str):
                        passed[entry["id"]] = offset
                    continue
                yield offset, entry
                end, wanted = offset, entry.get("parentId", _ANY)  # version 1 has no links
                if offsets is not None and wanted not in (None, _ANY) and offsets.get(str(wanted), end) >= end:
                    wanted = self._broken_link(quietly)
            if wanted in (None, _ANY):
                return
            offsets, wanted = passed, self._broken_link(quietly)

    def back_to(self, is_start: Callable[[int, Entry], bool]) -> Iterator[tuple[int, Entry]]:
        """The branch, down to the first prompt that is a start, and what lies between that and the prompt before."""
        has_started = False
        for offset, entry in self.branch():
            if (message_in(entry) or {}).get("role") == "user":
                if has_started:
                    return
                has_started = is_start(offset, entry)
            yield offset, entry

    def entry_at(self, offset: int) -> Entry:
        self._stream.seek(offset)
        return row_in(self._stream.readline(LONGEST_LINE + 1)) or {"type": None}

    def _entry(self, offset: int, line: bytes) -> Entry:
        """A line that we cannot use has the type None, and keeps its place in the chain if its links can be read."""
        entry = row_in(line)
        if entry is not None:
            kind = entry.get("type")
            if isinstance(kind, str) and kind in _TYPES:
                return entry
            self._note("entry of an unknown type", offset)
            return {**entry, "type": None}
        if len(line) > LONGEST_LINE:
            self._note(f"line of more than {LONGEST_LINE // MIB} MiB", offset)
        elif line.strip():
            self._note("damaged line" if line.endswith(b"\n") else "unfinished last line", offset)
        links = _LINKS.search(line)
        if links is None:
            return {"type": None}
        return {"type": None, "id": links[1].decode(), "parentId": links[2].decode() if links[2] else None}

    def _note(self, kind: str, offset: int) -> None:
        if offset < self._noted_from:  # a broken link has some lines read twice
            self._noted_from = offset
            self.damage.note(kind, self.source.path)

    def _broken_link(self, quietly: bool) -> object:
        if not quietly:
            self.damage.note("parentId that is lost or leads in a circle", self.source.path)
        return _ANY
