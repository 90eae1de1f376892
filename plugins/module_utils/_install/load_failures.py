"""What a release notes in its own folder when a part of it does not load. The notes go when the release does.

The loaders write them too: extension/prime/loader.ts, memory/process.ts, and extension/hermes/plugin/release.py.
"""

from __future__ import annotations

from pathlib import Path

from .._engine.tree import Tree

PREFIX = "failed-to-load."  # and the name of the part; the file holds the error


def noted_in(tree: Tree, release: Path) -> list[Path]:
    return [path for path in tree if path.name.startswith(PREFIX) and path.parent == release]
