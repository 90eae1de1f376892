"""One profile's dkg.json, with the environment's overrides. It is read for each use, so a change needs no restart."""

from __future__ import annotations

import contextlib
import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dkg_tools import DkgError, Settings
from dkg_tools.guards import ADMIN, PUBLISH

_ROLE = "hermes_adapter"
_OVERRIDES = {
    "daemon_url": ("DKG_DAEMON_URL",),
    "bridge_token": ("DKG_API_TOKEN", "DKG_AUTH_TOKEN"),
    "context_graph": ("DKG_CONTEXT_GRAPH",),
    "memory_assertion": ("DKG_MEMORY_ASSERTION",),
}
_IMPORT_ROOTS = ("DKG_HERMES_IMPORT_ROOTS", "HERMES_DKG_IMPORT_ROOTS", "DKG_IMPORT_ROOTS")


@dataclass(frozen=True)
class Profile:
    home: Path

    @classmethod
    def current(cls) -> Profile:
        from hermes_constants import get_hermes_home

        return cls(Path(get_hermes_home()))

    @property
    def name(self) -> str:
        return self.home.name if self.home.parent.name == "profiles" else "default"

    @property
    def state_dir(self) -> Path:
        return self.home / ".dkg-adapter-hermes"

    @property
    def state(self) -> dict[str, Any]:
        return read_object(self.state_dir / "setup-state.json")

    @property
    def config(self) -> dict[str, Any]:
        return read_object(self.home / "dkg.json")

    @property
    def is_tools_only(self) -> bool:
        return self.config.get("memory_mode") == "tools-only"

    @property
    def is_connected(self) -> bool:
        """A process that was running keeps our code after a disconnect or a removal, and must stop using the node."""
        return bool(self.config) and self.state.get("status") != "disconnected"

    def settings(self) -> Settings:
        stored = Settings.load(self.home / "dkg.json", _ROLE, self.state_dir / "setup-state.json")
        if not self.is_connected:
            raise DkgError(f"The operator has disconnected this profile from the DKG node (dkg.fleet.{_ROLE}).")
        changes: dict[str, Any] = {key: value for key, names in _OVERRIDES.items() if (value := _first_set(*names))}
        if "daemon_url" in changes:
            changes["url_guessed"] = False
        if roots := _first_set(*_IMPORT_ROOTS):
            changes["import_roots"] = [root.strip() for root in roots.split(os.pathsep) if root.strip()]
        for guard in (PUBLISH, ADMIN):
            if switch := _first_set(f"DKG_{guard.upper()}"):
                changes[guard] = switch.lower() in ("1", "true", "yes")
        if (_first_set("DKG_PUBLISH_TOOL") or self.config.get("publish_tool")) == "disabled":
            changes[PUBLISH] = False
        return replace(stored, **changes)


def read_object(path: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError):
        if isinstance(value := json.loads(path.read_bytes()), dict):
            return value
    return {}


def _first_set(*names: str) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")
