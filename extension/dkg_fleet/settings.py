"""An agent's dkg.json together with its session, and the agents that are connected."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from .projects import project_of, repository_of
from .shared import disk
from .shared.config import DAY_SECONDS, Config
from .shared.connections import ConnectionFile, agent_name
from .shared.errors import DkgError, GuardError
from .shared.node_names import DEFAULT_URL, Asset
from .shared.paths import AccountPaths, working_directory
from .shared.text import as_path

if TYPE_CHECKING:
    from .shared.address import NodeAccess
    from .shared.client import Node

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")


class Settings(Config):
    """What only the node or one agent needs is imported late, since each prompt waits for this module."""

    cwd = Path()
    visited: tuple[Path, ...] = ()  # the folders that the agent has changed to in this turn, the latest last
    profile: str = ""
    is_ephemeral: bool = False  # a scheduled job, or a session that the agent itself does not keep

    def __init__(self, *fixed: Any, cwd: Path | None = None, visited: Iterable[Path] = (), **values: Any) -> None:
        super().__init__(*fixed, cwd=as_path(cwd or working_directory()), visited=(*map(as_path, visited),), **values)

    @classmethod
    def of_no_agent(cls, home: Path, role: str = "standby", **keys: Any) -> Settings:
        return cls(role, Path(os.devnull), Path(os.devnull), {}, home, **keys)

    @property
    def account(self) -> AccountPaths:
        return AccountPaths(self.home)

    @cached_property
    def repository(self) -> str:
        """The project of the repository that the session began in or, failing that, went to. Empty if none."""
        found = (repository_of(folder, self.home) for folder in (self.cwd, *reversed(self.visited)))
        return next(filter(None, found), "")

    @property
    def project(self) -> str:
        return self.repository or project_of(self.cwd, self.home)

    @property
    def agent(self) -> str:
        return self.role.removesuffix("_adapter")

    @property
    def name(self) -> str:
        return agent_name(self.agent, self.profile)

    @property
    def memory_asset(self) -> Asset:
        return Asset(self.context_graph, self.memory_assertion)

    @property
    def node_key(self) -> str:
        """The store's name for this agent's node, or empty. It holds when a port changes or the home is moved."""
        is_local = urlsplit(self.daemon_url or DEFAULT_URL).hostname in LOOPBACK_HOSTS
        folder = os.path.realpath(os.path.expanduser(self.dkg_home)).removeprefix(os.path.realpath(self.home))
        name = folder if is_local and self.dkg_home else self.daemon_url.rstrip("/")
        return disk.fingerprint(os.fsencode(name))[:8] if self.use_node else ""

    @property
    def expiry(self) -> float:
        """In Unix seconds. Earlier turns are past retention_days."""
        return max(time.time() - self.retention_days * DAY_SECONDS, 0) if self.retention_days else 0

    @property
    def agent_dir(self) -> Path:
        return self.state_path.parents[1]

    @property
    def is_disconnected(self) -> bool:
        return self.state.get("status") == "disconnected"

    @property
    def has_hooks(self) -> bool:
        """Whether the agent recalls and stores by itself, and not only through the tools."""
        return self.memory_mode != "tools-only" and not self.is_disconnected

    @cached_property
    def access(self) -> NodeAccess:
        from .shared.address import NodeAccess, Token

        # Without a DKG home nothing is read: the default one may belong to another node than daemon_url's.
        dkg_home = Path(os.path.expanduser(self.dkg_home or os.devnull))
        token = Token.found("dkg.json", self.bridge_token)
        return NodeAccess.find(dkg_home, self.daemon_url or DEFAULT_URL, self.state if self.daemon_url else {}, token)

    def note_name(self, topic: str) -> str:
        """In the store, which outlives the agent. An agent that is installed again starts afresh."""
        return f"{topic} {self.name} {self.state.get('installedAt')}"

    def node(self, timeout: float = 30, until: float = math.inf) -> Node:
        from .shared.address import is_node_url
        from .shared.client import Node

        if not self.use_node:
            raise GuardError(f"This agent uses no DKG node. The operator can set {self.role}_use_node: true.")
        if not is_node_url(self.access.url):
            raise DkgError(f"The node's address is not usable. The operator can set {self.role}_daemon_url.")
        tokens = {"prime": f"{self.role}_bridge_token", "hermes": "DKG_API_TOKEN in this agent's environment"}
        other = tokens.get(self.agent, "the auth.token in it")
        return Node(self.access, timeout, until, f"Check {self.role}_dkg_home and {other}.")


class Connection(ConnectionFile):
    @property
    def variables(self) -> dict[str, str]:
        from .shared.env_file import lines_in, values_of

        return values_of(lines_in(disk.read_text(self.env_file))) if self.env_file else {}

    def settings(self, **session: Any) -> Settings:
        """By the agent's own files alone."""
        stored = Settings.load(self.config, self.role, self.state, profile=self.profile, **session)
        if not self.env_file:
            return stored
        from .shared.environment import overridden

        return overridden(stored, self.variables)


def connections_of(account: AccountPaths) -> list[Connection]:
    return Connection.all_of(account)
