"""The turns that the memory hooks have queued for a node that was down."""

from __future__ import annotations

from pathlib import Path

from .._files import names_in


def count(folder: Path) -> int:
    return sum(name.endswith(".json") and not name.startswith(".") for name in names_in(folder))
