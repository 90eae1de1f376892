"""The paths that every agent's adapter has. Each agent says where they are."""

from __future__ import annotations

import os
from abc import abstractmethod
from pathlib import Path
from typing import Protocol

from .._engine.account import Account
from .._runtime.connection_file import ConnectionFile


class AgentLayout(Protocol):
    account: Account
    agent_dir: Path  # the agent's own folder, which holds all the rest
    config: Path
    unsent: Path
    state_dir: Path
    state: Path
    parked_state: Path
    receipt: Path
    releases: Path
    connection: ConnectionFile  # how the account's command finds this agent

    @property
    @abstractmethod
    def written(self) -> list[Path]:
        """Each place where we write, and where a link of the developer's may lead elsewhere."""

    def relative(self, path: Path) -> str:
        return str(path).removeprefix(os.path.join(self.agent_dir, ""))  # relative_to is slow
