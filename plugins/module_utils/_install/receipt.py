"""installed.json: what the last run put in place, for health to compare with. Upstream's tools leave it alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from .._engine.tree import Tree, fingerprint
from .._runtime.disk import load_object
from .._runtime.ownership import MARK, refuse_newer_format
from .._runtime.text import as_text
from .layout import AgentLayout


class Origin(NamedTuple):
    """Of the run that installed."""

    version: str  # of the collection
    build: str
    unset_keys: Sequence[str]  # those whose value the operator left to the host


@dataclass(frozen=True)
class Receipt:
    release: str
    config: dict[str, Any]  # without the token
    files: dict[str, str]  # fingerprints, by path below the agent's folder
    origin: Origin

    @classmethod
    def of(
        cls, layout: AgentLayout, release: str, config: Mapping[str, Any], files: Mapping[Path, bytes], origin: Origin
    ) -> Receipt:
        return cls(
            release, dict(config), {layout.relative(path): fingerprint(data) for path, data in files.items()}, origin
        )

    @classmethod
    def read(cls, tree: Tree, layout: AgentLayout) -> Receipt | None:
        stored = load_object(tree.content(layout.receipt)) or {}
        refuse_newer_format(layout.receipt, stored)
        release, config, files = stored.get("release"), stored.get("config"), stored.get("files")
        if isinstance(release, str) and isinstance(config, dict) and isinstance(files, dict):
            unset = stored.get("unsetKeys")
            version, build = as_text(stored.get("version")) or "1.0.0", as_text(stored.get("build"))
            return cls(release, config, files, Origin(version, build, unset if isinstance(unset, list) else ()))
        return None

    @property
    def is_from_1_0_0(self) -> bool:
        """Every later release carries the runtime, or has no files beside the account's."""
        return bool(self.files) and not any("/dkg_runtime/" in name for name in self.files)

    @property
    def stored(self) -> dict[str, Any]:
        origin = {"version": self.origin.version, "build": self.origin.build, "unsetKeys": list(self.origin.unset_keys)}
        return {**MARK, **origin, "release": self.release, "config": self.config, "files": self.files}
