"""What an account has once, however many of its agents are connected."""

from __future__ import annotations

import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

COMMAND = "dkg-fleet"


class AccountPaths(NamedTuple):
    home: Path

    @property
    def command(self) -> Path:
        return self.home / ".local" / "bin" / COMMAND

    @property
    def data(self) -> Path:
        """Ours. It goes with the last agent."""
        return self.home / ".local" / "share" / COMMAND

    @property
    def connections(self) -> Path:
        return self.data / "agents"

    @property
    def releases(self) -> Path:
        return self.data / "releases"

    @property
    def receipt(self) -> Path:
        return self.data / "installed.json"

    @property
    def indexes(self) -> Path:
        """Only a cache."""
        return self.data / "index"

    @property
    def made_config_parent(self) -> Path:
        """An empty file, which is there if we created ~/.config."""
        return self.data / "made-config-parent"

    @property
    def config(self) -> Path:
        """The developer's. It stays."""
        return self.home / ".config" / COMMAND

    @property
    def typed_command(self) -> str:
        """As the developer has to type it. Their PATH is theirs, so we do not add to it."""
        return COMMAND if shutil.which(COMMAND) else shlex.quote(str(self.command))
