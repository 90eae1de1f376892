"""installed.json: what the last run put in place, for health to compare with. Upstream's tools leave it alone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._engine.tree import Tree, fingerprint
from .._runtime.disk import load_object
from .._runtime.ownership import MARK, refuse_newer_format
from .layout import AgentLayout


@dataclass(frozen=True)
class Receipt:
    release: str
    config: dict[str, Any]  # without the token
    files: dict[str, str]  # fingerprints, by path below the agent's folder

    @classmethod
    def of(cls, layout: AgentLayout, release: str, config: Mapping[str, Any], files: Mapping[Path, bytes]) -> Receipt:
        return cls(release, dict(config), {layout.relative(path): fingerprint(data) for path, data in files.items()})

    @classmethod
    def read(cls, tree: Tree, layout: AgentLayout) -> Receipt | None:
        stored = load_object(tree.content(layout.receipt)) or {}
        refuse_newer_format(layout.receipt, stored)
        release, config, files = stored.get("release"), stored.get("config"), stored.get("files")
        if isinstance(release, str) and isinstance(config, dict) and isinstance(files, dict):
            return cls(release, config, files)
        return None

    @property
    def is_from_1_0_0(self) -> bool:
        """Every later release carries the runtime."""
        return not any("/dkg_runtime/" in name for name in self.files)

    @property
    def stored(self) -> dict[str, Any]:
        return {**MARK, "release": self.release, "config": self.config, "files": self.files}
