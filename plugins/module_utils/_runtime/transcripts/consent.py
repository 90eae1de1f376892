"""The sessions whose text is not for the operator: those of an excluded folder, and those that overlap a pause."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from ..choices import Choices
from ..clock import unix_seconds
from ..exclusions import Exclusions
from ..text import as_text
from .damage import Damage
from .places import Places, Source
from .selection import Overview
from .transcript import Header, Transcript, read


class Consent:
    def __init__(self, places: Places, choices: Choices, exclude_paths: Sequence[str], home: Path) -> None:
        self._places, self._choices = places, choices
        self._has_exclusions = bool(choices.excluded or exclude_paths)
        self._exclusions = Exclusions([*choices.excluded, *exclude_paths], home)

    def why_withheld(self, overview: Overview) -> str | None:
        if self._has_exclusions and any(self._exclusions.cover(Path(cwd)) for cwd in self._folders_of(overview.header)):
            return "excluded"
        if self._choices.pauses and self._choices.forbid(_start_of(overview), overview.last_activity):
            return "paused"
        return None

    def _folders_of(self, header: Header | None) -> set[str]:
        """A fork repeats its parent's text, and a sub-agent works on it."""
        folders, seen = set(), set()
        while header and header.id not in seen:
            seen.add(header.id)
            folders.add(header.cwd.replace("\0", ""))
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
