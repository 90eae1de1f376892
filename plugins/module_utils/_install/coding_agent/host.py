"""Claude Code or Codex in one account: where everything lives, and what only that agent knows."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from ..._engine.account import Account, refuse_root_in
from ..._runtime.account_paths import AccountPaths
from ..._runtime.coding_agents import CodingAgent
from ..._runtime.errors import Fault
from ..._runtime.text import Json
from ..layout import AgentLayout
from .entries import Hooks, Server


class Host(AgentLayout):
    """`hooks` and `servers`, as arguments, are the values of the two files."""

    agent: ClassVar[CodingAgent]
    title: ClassVar[str]
    package: ClassVar[str]  # on npm

    def __init__(self, account: Account, agent_dir: Path) -> None:
        self.account = account
        self.agent_dir = agent_dir
        self.connection = self.agent.connection(agent_dir)
        self.config, self.state = self.connection.config, self.connection.state
        self.state_dir = self.state.parent
        self.parked_state = self.state_dir / "setup-state.parked.json"
        self.receipt = self.state_dir / "installed.json"
        self.releases = AccountPaths(account.home).releases  # it has none of its own
        self.unsent = agent_dir / "dkg-unsent"
        self.hooks, self.server = self.entries()

    @classmethod
    def find(cls, agent_dir: str | None, user: str | None) -> Host:
        account, variable = Account.current(user), cls.agent.folder_variable
        named = agent_dir or os.environ.get(variable) or f"~/{cls.agent.folder}"
        folder = account.expand(named, "agent_dir" if agent_dir else variable)
        host = cls(account, folder)
        for path in host.written:
            refuse_root_in(path)
        return host

    @property
    def usual_folder(self) -> Path:
        return self.account.home / self.agent.folder

    @property
    def written(self) -> list[Path]:
        return [self.agent_dir, self.hooks.path, self.server.path]

    def record_name(self, path: Path) -> str:
        """Under which the state describes one of the developer's files."""
        return os.path.relpath(path, self.agent_dir)

    @abstractmethod
    def entries(self) -> tuple[Hooks, Server]: ...

    @abstractmethod
    def hooks_off(self, hooks: Json, servers: Json) -> Iterator[Fault]:
        """The switches that keep our hooks from running. It may read the administrator's files."""

    def hooks_ignored(self, text: str, hooks: Json) -> Iterator[str]:
        """Why the agent reads nothing of a file that is valid JSON."""
        return iter(())

    def server_off(self, hooks: Json, servers: Json) -> Iterator[Fault]:
        return iter(())

    def untrusted(self, hooks: Json, servers: Json) -> list[Fault] | None:
        """None for an agent that runs hooks unasked."""
        return None

    def unhooking_notes(self, hooks: Json) -> Iterator[str]:
        return iter(())

    def switched_off_by_administrator(self, key: str, path: Path) -> Fault:
        return Fault(
            f"{key} in {path} switches the hooks off, so nothing is recalled or stored.",
            f"Change that policy, or set {self.agent.role}_memory_mode to tools-only.",
        )
