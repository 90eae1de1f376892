"""Where an account's transcripts are. Only folders are read here, never a transcript."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..._agents.prime.layout import Layout
from ..._edit.user_file import SIZE_LIMIT
from ..._engine.account import refuse_root_in
from .. import disk
from ..errors import DkgError
from .damage import Damage

_VARIABLES = ("PRIME_AGENT_SESSION_DIR", "PRIME_AGENT_CODING_AGENT_SESSION_DIR")
_ARCHIVE, _ARTIFACTS = "sessions-archive", "session-artifacts"
_EVENT_LOG = "semantic-edges.jsonl"


class Source(NamedTuple):
    """A file that should be a transcript."""

    path: str
    size: int
    modified_at: float
    ancestors: tuple[str, ...]  # of a sub-agent: the ids from its top-level session down to its parent


class Places:
    def __init__(self, layout: Layout, session_dir: str | None, damage: Damage) -> None:
        self._layout, self._damage = layout, damage
        self._root = self._find_root(session_dir)
        refuse_root_in(self._root)
        if session_dir and not os.path.isdir(self._root):
            damage.note("session_dir that is no folder", str(self._root))

    def sessions(self) -> Iterator[Source]:
        agent_dir, home = self._layout.agent_dir, self._layout.account.home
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

    def _find_root(self, session_dir: str | None) -> Path:
        account = self._layout.account
        for name, value in [("session_dir", session_dir), *((name, os.environ.get(name)) for name in _VARIABLES)]:
            if value:
                return account.expand(value, name)
        setting = self._read_settings().get("sessionDir")
        if not (setting and isinstance(setting, str)):
            return self._layout.agent_dir / "sessions"
        if not setting.startswith(("/", "~")):
            raise DkgError(
                f"sessionDir in {self._layout.settings} is relative, so each project has its own transcripts. "
                "Name one such folder in session_dir."
            )
        return account.expand(setting, f"sessionDir in {self._layout.settings}")

    def _read_settings(self) -> dict[str, object]:
        """The agent, too, goes on with empty settings if it cannot read its own."""
        try:
            settings = disk.load_object(disk.read(self._layout.settings, SIZE_LIMIT) or b"{}")
        except DkgError:
            settings = None
        if settings is None:
            self._damage.note("unreadable settings, which may name a sessionDir", str(self._layout.settings))
        return settings or {}
