"""The file that says where one connected agent is: schemas/connection.schema.json."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple, TypeVar

from .text import Json, as_text

_STORED_KEYS = ("role", "config", "state", "profile", "envFile")

Parsed = TypeVar("Parsed", bound="ConnectionFile")


class ConnectionFile(NamedTuple):
    role: str
    config: Path
    state: Path
    profile: str = ""
    env_file: Path | None = None  # of an agent whose variables override dkg.json

    @classmethod
    def parse(cls: type[Parsed], stored: Json, home: Path) -> Parsed | None:
        role, config, state, profile, env_file = (as_text(stored.get(key)) for key in _STORED_KEYS)
        if not (role and config and state):
            return None
        return cls(role, home / config, home / state, profile, home / env_file if env_file else None)

    def stored(self, home: Path) -> Json:
        """Paths in the home are relative to it, so that a home that was moved or copied never leads to the old one."""
        values = (one.relative_to(home) if isinstance(one, Path) and one.is_relative_to(home) else one for one in self)
        return {key: str(value) for key, value in zip(_STORED_KEYS, values) if value}
