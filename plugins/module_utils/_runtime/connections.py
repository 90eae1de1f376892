"""The agents of an account that are connected. Setup writes one file for each."""

from __future__ import annotations

import os
from typing import Any

from . import disk
from .account_paths import AccountPaths
from .connection_file import ConnectionFile
from .env_file import lines_in, values_of
from .overrides import overridden
from .settings import Settings, agent_name


class Connection(ConnectionFile):
    @property
    def name(self) -> str:
        return agent_name(self.role.removesuffix("_adapter"), self.profile)

    @property
    def variables(self) -> dict[str, str]:
        return values_of(lines_in(disk.read_text(self.env_file))) if self.env_file else {}

    def settings(self, **session: Any) -> Settings:
        """By the agent's own files alone."""
        stored = Settings.load(self.config, self.role, self.state, profile=self.profile, **session)
        return overridden(stored, self.variables) if self.env_file else stored


def connections_of(account: AccountPaths) -> list[Connection]:
    """Less those whose folder has been deleted, which stay listed until the next run."""
    names = (name for name in disk.names_in(account.connections) if name.endswith(".json"))
    found = (Connection.parse(disk.read_object(account.connections / name), account.home) for name in names)
    return [connection for connection in found if connection and os.path.lexists(connection.state.parent)]
