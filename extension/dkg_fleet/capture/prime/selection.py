"""The `since` and `cwd` options, and the way to the newest transcripts that leaves the others unread."""

from __future__ import annotations

import heapq
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timezone
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...choices import Choices
from ...exclusions import Exclusions
from ...shared.clock import unix_seconds
from ...shared.errors import DkgError
from ...shared.text import as_path, as_text
from ..damage import Damage
from .messages import message_in
from .places import Places, Source
from .transcript import Header, Transcript, read

_MTIME_SLACK = 2  # seconds; some file systems round it down


class Selection(NamedTuple):
    since: float
    folders: tuple[str, ...]  # each with a final slash

    @classmethod
    def of(cls, since: str | None, folder: Path | None) -> Selection:
        # The agent records a folder with its links resolved.
        folders = (os.path.join(folder, ""), os.path.join(os.path.realpath(folder), "")) if folder else ()
        return cls(_parse_since(since) if since else -math.inf, folders)

    def may_include(self, source: Source) -> bool:
        return _latest_possible(source) >= self.since

    def includes(self, header: Header) -> bool:
        return not self.folders or f"{header.cwd}/".startswith(self.folders)


class Overview(NamedTuple):
    """What the two ends of a file tell."""

    source: Source
    header: Header
    last_activity_at: str
    last_activity: float


def newest_first(sources: Iterable[Source], selection: Selection, damage: Damage) -> Iterator[Overview]:
    """Each session once. A file is opened only when its modification time says that it could be the next."""
    queue: list[tuple[float, int, Source | Overview]] = [
        (-_latest_possible(source), rank, source) for rank, source in enumerate(filter(selection.may_include, sources))
    ]
    heapq.heapify(queue)
    seen = set()
    while queue:
        _bound, rank, item = heapq.heappop(queue)
        if isinstance(item, Source):
            overview = read(
                item, damage, lambda found: _overview_of(found) if selection.includes(found.header) else None
            )
            if overview and overview.last_activity >= selection.since:
                heapq.heappush(queue, (-overview.last_activity, rank, overview))
        elif item.header.id not in seen:
            seen.add(item.header.id)
            yield item


def _overview_of(transcript: Transcript) -> Overview:
    """Only a message is activity: status lines are appended long after a conversation has stopped."""
    for _offset, entry in transcript.branch(quietly=True):
        stamp = as_text(entry.get("timestamp"))
        if message_in(entry) and (moment := unix_seconds(stamp)) is not None:
            return Overview(transcript.source, transcript.header, stamp, moment)
    return Overview(transcript.source, transcript.header, transcript.header.started_at, transcript.header.start)


def _latest_possible(source: Source) -> float:
    return source.modified_at + _MTIME_SLACK


def _parse_since(since: str) -> float:
    try:
        moment = datetime.fromisoformat(since.strip().replace("Z", "+00:00"))
        return (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
    except (ValueError, OverflowError):
        raise DkgError(f"since is {since!r}. Give a time such as 2026-11-01 or 2026-11-01T09:30:00+01:00.") from None


class Consent:
    def __init__(self, places: Places, choices: Choices, exclude_paths: Sequence[str], home: Path) -> None:
        self._places, self._choices = places, choices
        self._has_exclusions = bool(choices.excluded or exclude_paths)
        self._exclusions = Exclusions([*choices.excluded, *exclude_paths], home)

    def why_withheld(self, overview: Overview) -> str | None:
        if self._has_exclusions and any(map(self._exclusions.cover, self._folders_of(overview.header))):
            return "excluded"
        if self._choices.pauses and self._choices.forbid(_start_of(overview), overview.last_activity):
            return "paused"
        return None

    def _folders_of(self, header: Header | None) -> set[Path]:
        """A fork repeats its parent's text, and a sub-agent works on it."""
        folders, seen = set(), set()
        while header and header.id not in seen:
            seen.add(header.id)
            folders.add(as_path(header.cwd))
            parent = self._by_name.get(header.forked_from or "")
            header = read(parent, Damage(), lambda transcript: transcript.header) if parent else None
        return folders

    @cached_property
    def _by_name(self) -> dict[str, Source]:
        return {os.path.basename(one.path): one for one in chain(self._places.sessions(), self._places.subagents())}


def _start_of(overview: Overview) -> float:
    """A fork holds entries from before its own start."""

    def earliest(transcript: Transcript) -> float:
        stamps = (unix_seconds(as_text(entry.get("timestamp"))) for _offset, entry in transcript.branch(quietly=True))
        return min(chain([overview.header.start], filter(None, stamps)))

    return (read(overview.source, Damage(), earliest) or 0) if overview.header.forked_from else overview.header.start
