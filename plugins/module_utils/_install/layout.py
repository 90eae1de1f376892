"""The paths that every agent's adapter has. Each agent says where they are."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Protocol

from .._engine.account import Account
from .._runtime.connection_file import ConnectionFile


class AgentLayout(Protocol):
    account: Account
    agent_dir: Path  # the agent's own folder, which holds all the rest
    settings: Path  # the developer's file that hooks us in
    config: Path
    skill: Path
    unsent: Path
    state_dir: Path
    state: Path
    parked_state: Path
    receipt: Path
    releases: Path
    connection: ConnectionFile  # how the account's command finds this agent

    @property
    def written(self) -> list[Path]:
        """Each place where we write, and where a link of the developer's may lead elsewhere."""
        return [self.agent_dir, self.settings, self.skill.parent]

    def relative(self, path: Path) -> str:
        return str(path).removeprefix(os.path.join(self.agent_dir, ""))  # relative_to is slow

    def stamped_copy(self, kind: str, unix_ms: int) -> Path:
        return self.agent_dir / f"{self.settings.name}.{kind}.{unix_ms}"
