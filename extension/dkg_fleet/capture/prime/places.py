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
            entries = _list(self._damage, str(folder))
            yield from _sources(self._damage, entries)
            for project in entries:
                if project.name.startswith("--") and project.name.endswith("--"):
                    yield from _sources(self._damage, _list(self._damage, project.path))
        if self._root == agent_dir / "sessions":
            yield from _sources(self._damage, _list(self._damage, str(agent_dir)))
        if self._root == home / ".prime" / "agent" / "sessions":
            yield from _sources(self._damage, _list(self._damage, str(home / ".pi" / "agent")))

    def subagents(self) -> Iterator[Source]:
        # The artifacts are a sibling of the transcript's folder, which for the per-project ones is inside the root.
        for folder in (self._root.parent, self._root):
            yield from _in_artifacts(self._damage, str(folder / _ARTIFACTS), ())


def subagents_of(session: Source, session_id: str, damage: Damage) -> Iterator[Source]:
    """And theirs."""
    folder = Path(session.path).parent.parent / _ARTIFACTS / session_id
    return _children(damage, _list(damage, str(folder)), (session_id,))


def _in_artifacts(damage: Damage, folder: str, ancestors: tuple[str, ...]) -> Iterator[Source]:
    for session in _list(damage, folder):
        yield from _children(damage, _list(damage, session.path), (*ancestors, session.name))


def _children(damage: Damage, entries: list[os.DirEntry[str]], ancestors: tuple[str, ...]) -> Iterator[Source]:
    for folder in (entry for entry in entries if entry.is_dir(follow_symlinks=False)):
        if folder.name == _ARTIFACTS:
            yield from _in_artifacts(damage, folder.path, ancestors)
        elif folder.name.startswith("sub-"):
            inside = _list(damage, folder.path)
            children = list(_sources(damage, inside, ancestors))
            yield from children
            if children:
                yield from _children(damage, inside, (*ancestors, Path(children[0].path).stem))


def _sources(damage: Damage, entries: list[os.DirEntry[str]], ancestors: tuple[str, ...] = ()) -> Iterator[Source]:
    for entry in entries:
        if entry.name.endswith(".jsonl") and entry.name != _EVENT_LOG and not entry.name.startswith("."):
            try:
                status = entry.stat()
            except OSError:
                damage.note("unreadable file", entry.path)
            else:
                yield Source(entry.path, status.st_size, status.st_mtime, ancestors)


def _list(damage: Damage, folder: str) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError:
        damage.note("unreadable folder", folder)
        return []
