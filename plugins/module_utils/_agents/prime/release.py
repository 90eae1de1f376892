"""The payload, sorted into the files that it becomes on the machine."""

from __future__ import annotations

from pathlib import Path

from ..._install.release import Payload, Release, placed
from .layout import Layout


def lay_out(payload: Payload, layout: Layout) -> tuple[Release, dict[Path, bytes]]:
    """The extension, and the files of the kernel skill."""
    tools = placed(payload["dkg_tools"], layout.skill / "src" / "dkg_tools")
    skill = {**tools, **placed(payload["prime_skill"], layout.skill)}
    return Release.of(layout.releases, payload["prime"], "loader.ts"), skill
