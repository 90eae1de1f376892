"""Where Prime Agent and pi keep their transcripts."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..damage import Damage

_ARCHIVE, _ARTIFACTS = "sessions-archive", "session-artifacts"
_EVENT_LOG = "semantic-edges.jsonl"


class Source(NamedTuple):
    """A file that should be a transcript."""

    path: str
    size: int
    modified_at: float
    ancestors: tuple[str, ...] = ()  # of a sub-agent: the ids from its top-level session down to its parent


class Places:
    def __init__(self, root: Path, agent_dir: Path, home: Path, damage: Damage) -> None:
        self._root, self._agent_dir, self._home, self._damage = root, agent_dir, home, damage

    def sessions(self) -> Iterator[Source]:
        agent_dir, home = self._agent_dir, self._home
        for folder in dict.fromkeys([self._root, self._root.parent / _ARCHIVE, agent_dir / _ARCHIVE]):
            entries = self._list(str(folder))
            yield from self._sources(entries)
            for project in entries:
                if project.name.startswith("--") and project.name.endswith("--"):
                    yield from self._sources(self._list(project.path))
        if self._root == agent_dir / "sessions":
            yield from self._sources(self._list(str(agent_dir)))
        if self._root == home / ".prime" / "agent" / "sessions":
            yield from self._sources(self._list(str(home / ".pi" / "agent")))

    def subagents(self) -> Iterator[Source]:
        # The artifacts are a sibling of the transcript's folder, which for the per-project ones is inside the root.
        for folder in (self._root.parent, self._root):
            yield from self._in_artifacts(str(folder / _ARTIFACTS), ())

    def _in_artifacts(self, folder: str, ancestors: tuple[str, ...]) -> Iterator[Source]:
        for session in self._list(folder):
            yield from self._children(self._list(session.path), (*ancestors, session.name))

    def _children(self, entries: list[os.DirEntry[str]], ancestors: tuple[str, ...]) -> Iterator[Source]:
        for folder in (entry for entry in entries if entry.is_dir(follow_symlinks=False)):
            if folder.name == _ARTIFACTS:
                yield from self._in_artifacts(folder.path, ancestors)
            elif folder.name.startswith("sub-"):
                inside = self._list(folder.path)
                children = list(self._sources(inside, ancestors))
                yield from children
                if children:
                    yield from self._children(inside, (*ancestors, Path(children[0].path).stem))

    def _sources(self, entries: list[os.DirEntry[str]], ancestors: tuple[str, ...] = ()) -> Iterator[Source]:
        for entry in entries:
            if entry.name.endswith(".jsonl") and entry.name != _EVENT_LOG and not entry.name.startswith("."):
                try:
                    status = entry.stat()
                except OSError:
                    self._damage.note("unreadable file", entry.path)
                else:
                    yield Source(entry.path, status.st_size, status.st_mtime, ancestors)

    def _list(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return sorted(os.scandir(folder), key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError:
            self._damage.note("unreadable folder", folder)
            return []
