"""Names the release in force. An upgrade writes a new release and then replaces this file."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from types import ModuleType

_FOLDER = str(Path(__file__).parents[2] / ".dkg-adapter-hermes" / "releases" / "__RELEASE__")


def load(name: str) -> ModuleType:
    if _FOLDER not in sys.path:
        sys.path.append(_FOLDER)
    return importlib.import_module(f"dkg_hermes.{name}")
