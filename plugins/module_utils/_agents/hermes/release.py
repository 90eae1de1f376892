"""The payload, sorted into the files that it becomes in a profile."""

from __future__ import annotations

import re
from pathlib import Path

from ..._install.release import Payload, Release, packages, placed
from .config import PRIMARY
from .layout import Layout

_PACKAGES = ("hermes/dkg_hermes", "dkg_tools", "dkg_runtime")

_LOADER = "release.py"


def lay_out(
    payload: Payload, layout: Layout, memory_mode: str, *, with_hook: bool
) -> tuple[Release, dict[Path, dict[Path, bytes]]]:
    """The release, and the files for each of our places, in an order in which Hermes can start at any moment."""
    plugin = dict(payload["hermes/plugin"])
    sources = {name: _self_contained(name, text) for name, text in packages(payload, *_PACKAGES).items()}
    release = Release.of(layout.releases, {**sources, _LOADER: plugin.pop(_LOADER)}, _LOADER)
    if memory_mode != PRIMARY:
        plugin["plugin.yaml"] = plugin["plugin.yaml"].replace("kind: exclusive", "kind: standalone")
    return release, {
        layout.plugin: {layout.plugin / _LOADER: release.loader, **placed(plugin, layout.plugin)},
        layout.skill: placed(payload["hermes/skill"], layout.skill),
        **({layout.hook: placed(payload["hermes/hook"], layout.hook)} if with_hook else {}),
    }


def _self_contained(name: str, text: str) -> str:
    """One gateway can run a release for each profile, so the shell has to import the runtime that lies beside it."""
    if not name.startswith("dkg_hermes/"):
        return text
    return re.sub(r"(?m)^( *from )(?=dkg_runtime\b)", r"\1" + "." * len(Path(name).parts), text)
