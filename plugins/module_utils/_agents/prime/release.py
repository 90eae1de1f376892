"""The payload, sorted into the files that it becomes on the machine."""

from __future__ import annotations

from pathlib import Path

from ..._install.release import Payload, Release, packages, placed
from .layout import Layout


def lay_out(payload: Payload, layout: Layout) -> tuple[Release, dict[Path, bytes]]:
    """The extension, and the files of the kernel skill."""
    sources = {**payload["prime"], **payload["launcher"], **packages(payload, "dkg_runtime")}
    release = Release.of(layout.releases, sources, "loader.ts")
    skill = {
        **placed(packages(payload, "dkg_tools"), layout.skill / "src"),
        **placed(payload["prime_skill"], layout.skill),
    }
    return release, {path: content.replace(b"__RELEASE__", release.digest.encode()) for path, content in skill.items()}
