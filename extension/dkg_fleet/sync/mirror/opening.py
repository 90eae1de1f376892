"""The index that an agent uses."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from ...settings import Settings
from ...store.index.index import Index
from .location import index_folder


def index_of(settings: Settings) -> Index:
    """The account's folder goes with its last agent, and a session that is still open must not bring it back."""
    folder = index_folder(settings)
    return Index(folder) if settings.account.data.is_dir() else _instead_of(folder)


@lru_cache(maxsize=8)
def _instead_of(folder: Path) -> Index:
    return Index(None)
