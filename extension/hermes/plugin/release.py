"""Names the release in force. An upgrade writes a new release and then replaces this file."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from types import ModuleType

_FOLDER = Path(__file__).parents[2] / ".dkg-adapter-hermes" / "releases" / "__RELEASE__"


def load(name: str) -> ModuleType:
    """In a package named for the release, since the profiles of one gateway may be at different ones."""
    package = ModuleType(f"_dkg_fleet_{_FOLDER.name}")
    package.__path__ = []
    folders = sys.modules.setdefault(package.__name__, package).__path__
    if str(_FOLDER) not in folders:
        folders.append(str(_FOLDER))
    return importlib.import_module(f"{package.__name__}.dkg_hermes.{name}")
