"""The work in the transcripts of a session's sub-agents."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from .drafts import Draft

_MOST_KEPT = 50
_ID = re.compile(r"[\w-]{1,100}")


class SubAgents:
    """A transcript is read again only if it has grown."""

    def __init__(self, find: Callable[[str], Iterable[Path]], read: Callable[[Path, Draft], Draft]) -> None:
        self._find, self._read = find, read
        self._paths: dict[str, Path | None] = {}
        self._work: dict[tuple[Path, int], Draft] = {}

    def work_of(self, name: str, delegating: Draft) -> Draft | None:
        if not self._paths.get(name) and _ID.fullmatch(name):
            self._paths[name] = next(iter(self._find(name)), None)
        with suppress(OSError):
            if path := self._paths.get(name):
                if (key := (path, path.stat().st_size)) not in self._work:
                    self._work = dict([*self._work.items(), (key, self._read(path, delegating.blank()))][-_MOST_KEPT:])
                return self._work[key]
        return None
