"""The organisation's knowledge: the operator's Markdown files, as the controller and the laptop both see them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from . import disk

PINNED_BYTES = 6000
"""For one project. With a digest, that is as much as Claude Code and Codex take from a hook."""


class Convention(NamedTuple):
    file: str
    text: str
    is_pinned: bool
    projects: Sequence[str]

    @property
    def id(self) -> str:
        """Any change makes another."""
        return disk.fingerprint(json.dumps(self).encode())

    @property
    def size(self) -> int:
        """In a block, with its id and its keys."""
        return len(json.dumps(self[:2], ensure_ascii=False).encode()) + 8 * self.text.count("<") + 50


def holds_in(patterns: Sequence[str], project: str) -> bool:
    return not patterns or any(fnmatchcase(project.lower(), pattern.lower()) for pattern in patterns)


def digest_of(ids: Iterable[str]) -> str:
    """Empty for no knowledge."""
    joined = " ".join(sorted(ids))
    return joined and disk.fingerprint(joined.encode())
