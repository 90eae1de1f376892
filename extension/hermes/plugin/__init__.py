"""The DKG plugin. Hermes knows a memory plugin by the word MemoryProvider in this file."""

from __future__ import annotations

import runpy
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home

from .release import load, noting_failure


def register(ctx: Any) -> None:
    """A shared gateway imports the first profile's copy of this file, and calls it for every profile."""
    own = Path(get_hermes_home()) / "plugins" / "dkg" / "release.py"
    first: dict[str, Any] = {"load": load, "noting_failure": noting_failure}
    loader = runpy.run_path(str(own)) if own.is_file() else first
    plugin = loader["load"]("plugin")
    with loader.get("noting_failure", nullcontext)("registration"):  # an earlier release has none
        plugin.register(ctx)
