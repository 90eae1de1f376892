"""The DKG plugin. Hermes knows a memory plugin by the word MemoryProvider in this file."""

from __future__ import annotations

import runpy
from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home

from .release import load


def register(ctx: Any) -> None:
    """A shared gateway imports the first profile's copy of this file, and calls it for every profile."""
    own = Path(get_hermes_home()) / "plugins" / "dkg" / "release.py"
    (runpy.run_path(str(own))["load"] if own.is_file() else load)("plugin").register(ctx)
