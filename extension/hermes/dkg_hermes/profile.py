"""The Hermes profile that a call is for."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from dkg_runtime.disk import read_object
from dkg_runtime.errors import DkgError
from dkg_runtime.overrides import overridden
from dkg_runtime.settings import Settings
from dkg_runtime.text import Json

_ROLE = "hermes_adapter"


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
    def state(self) -> Json:
        return read_object(self.state_dir / "setup-state.json")

    @property
    def is_tools_only(self) -> bool:
        return read_object(self.home / "dkg.json").get("memory_mode") == "tools-only"

    @property
    def is_connected(self) -> bool:
        """A process that was running keeps our code after a disconnect or a removal, and must stop using the node."""
        try:
            return bool(self.settings())
        except DkgError:
            return False

    def settings(self) -> Settings:
        stored = Settings.load(
            self.home / "dkg.json", _ROLE, self.state_dir / "setup-state.json", profile=self.name, queues_facts=True
        )
        if stored.is_disconnected:
            raise DkgError(f"The operator has disconnected this profile from the DKG node (dkg.fleet.{_ROLE}).")
        return overridden(stored, os.environ)
