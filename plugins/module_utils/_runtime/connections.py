"""The agents of an account that are connected. Setup writes one file for each: schemas/connection.schema.json."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from . import disk
from .account_paths import AccountPaths
from .env_file import lines_in, values_of
from .overrides import overridden
from .settings import Settings
from .text import Json, as_text


class Connection(NamedTuple):
    role: str
    config: Path
    state: Path
    profile: str = ""
    env_file: Path | None = None  # of an agent whose variables override dkg.json

    @classmethod
    def parse(cls, stored: Json, home: Path) -> Connection | None:
        role, config, state, profile, env_file = (as_text(stored.get(key)) for key in _STORED_KEYS)
        if not (role and config and state):
            return None
        return cls(role, home / config, home / state, profile, home / env_file if env_file else None)

    def stored(self, home: Path) -> Json:
        """Paths in the home are relative to it, so that a home that was moved or copied never leads to the old one."""
        values = (one.relative_to(home) if isinstance(one, Path) and one.is_relative_to(home) else one for one in self)
        return {key: str(value) for key, value in zip(_STORED_KEYS, values) if value}

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.role.removesuffix("_adapter"), self.profile)))

    @property
    def variables(self) -> dict[str, str]:
        return values_of(lines_in(disk.read_text(self.env_file))) if self.env_file else {}

    def settings(self, **session: Any) -> Settings:
        """By the agent's own files alone."""
        stored = Settings.load(self.config, self.role, self.state, profile=self.profile, **session)
        return overridden(stored, self.variables) if self.env_file else stored


_STORED_KEYS = ("role", "config", "state", "profile", "envFile")


def connections_of(account: AccountPaths) -> list[Connection]:
    names = (name for name in disk.names_in(account.connections) if name.endswith(".json"))
    found = (Connection.parse(disk.read_object(account.connections / name), account.home) for name in names)
    return [connection for connection in found if connection]
