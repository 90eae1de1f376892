"""The Hermes profile that a call is for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..settings import Connection, Settings
from ..shared.disk import read_object
from ..shared.environment import overridden
from ..shared.errors import DkgError
from ..shared.text import Json

_ROLE = "hermes_adapter"


@dataclass(frozen=True)
class Profile:
    home: Path
    shares_process: bool = False  # with other profiles, so that the process's environment is not this one's

    @classmethod
    def current(cls) -> Profile:
        import hermes_constants
        from agent.secret_scope import is_multiplex_active

        home = Path(hermes_constants.get_hermes_home())
        # Later releases know the home that the process began in, even after a host has changed HERMES_HOME.
        began_in = getattr(hermes_constants, "get_routing_process_hermes_home", None)
        first = Path(began_in() if began_in else os.environ.get("HERMES_HOME", "").strip() or Path.home() / ".hermes")
        return cls(home, is_multiplex_active() or home.resolve() != first.expanduser().resolve())

    @property
    def name(self) -> str:
        return self.home.name if self.home.parent.name == "profiles" else "default"

    @property
    def state_dir(self) -> Path:
        return self.home / ".dkg-adapter-hermes"

    @property
    def connection(self) -> Connection:
        state = self.state_dir / "setup-state.json"
        return Connection(_ROLE, self.home / "dkg.json", state, self.name, self.home / ".env")

    @property
    def state(self) -> Json:
        return read_object(self.connection.state)

    @property
    def environment(self) -> Mapping[str, str]:
        return self.connection.variables if self.shares_process else os.environ

    @property
    def is_tools_only(self) -> bool:
        return read_object(self.connection.config).get("memory_mode") == "tools-only"

    @property
    def is_connected(self) -> bool:
        """A process that was running keeps our code after a disconnect or a removal, and must stop using the node."""
        try:
            return bool(self.settings())
        except DkgError:
            return False

    def settings(self, **session: Any) -> Settings:
        files = self.connection
        stored = Settings.load(files.config, _ROLE, files.state, profile=self.name, **session)
        if stored.is_disconnected:
            raise DkgError(f"The operator has disconnected this profile from the DKG node (dkg.fleet.{_ROLE}).")
        return overridden(stored, self.environment)
