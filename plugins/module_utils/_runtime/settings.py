"""One agent's dkg.json. It is read for each use, so that a change needs no restart."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from . import disk
from .account_paths import AccountPaths
from .errors import DkgError
from .moves import Move
from .node.address import DEFAULT_URL, NodeAccess, is_node_url
from .node.client import Node
from .node.tokens import Token
from .ownership import MANAGED_BY
from .paths import working_directory
from .projects import project_of, repository_of
from .text import Json, as_object

RECALL_FROM = ("all", "project", "profile")
DAY_SECONDS = 86400

_KEYS: dict[str, Any] = {
    **dict.fromkeys(("daemon_url", "dkg_home", "bridge_token", "context_graph", "memory_assertion"), str),
    **dict.fromkeys(("memory_mode", "mcp_tools", "publish_tool", "recall_from"), str),
    **dict.fromkeys(
        ("allow_direct_publish", "allow_context_graph_admin_tools", "allow_messaging", "store_turns"), bool
    ),
    **dict.fromkeys(("import_roots", "exclude_paths", "chat_owners", "team_graphs"), list),
    "allow_sharing": (bool, list),
    "retention_days": int,
}
# These allow something unless set, so a value that cannot be understood must not count as unset.
_STRICTEST: Json = {
    "store_turns": False,
    "exclude_paths": [os.sep],
    "recall_from": "profile",
    "allow_sharing": False,
}
# Only the operator sets these. The rest of dkg.json says where the node and the memory are.
_POLICY_KEYS = (
    *_STRICTEST,
    *("allow_direct_publish", "allow_context_graph_admin_tools", "allow_messaging", "publish_tool"),
    *("import_roots", "chat_owners", "team_graphs", "retention_days"),
)


@dataclass(frozen=True)
class Settings:
    role: str  # the Ansible role that wrote the file, whose variables a refusal names
    path: Path
    state_path: Path
    state: Json = field(repr=False)

    # Of the session
    home: Path = field(default_factory=Path.home)
    cwd: Path = field(default_factory=working_directory)
    visited: tuple[Path, ...] = ()  # the folders that the agent has changed to in this turn, the latest last
    environment: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False)
    profile: str = ""
    is_ephemeral: bool = False  # a scheduled job, or a session that the agent itself does not keep
    queues_facts: bool = False  # whether dkg_memory queues an edit while the node is down, rather than fail
    until: float = math.inf  # on the monotonic clock: no call to the node lasts longer

    # Of dkg.json
    daemon_url: str = ""
    dkg_home: str = ""
    bridge_token: str = field(default="", repr=False)
    context_graph: str = "agent-context"
    memory_assertion: str = "memory"
    memory_mode: str = ""
    mcp_tools: str = "memory"
    store_turns: bool = True
    exclude_paths: list[str] = field(default_factory=list)
    recall_from: str = "project"
    retention_days: int | None = None
    chat_owners: list[str] = field(default_factory=list)
    team_graphs: list[str] = field(default_factory=list)
    publish_tool: str = "direct"
    allow_direct_publish: bool = False
    allow_context_graph_admin_tools: bool = False
    allow_sharing: bool | list[str] = False
    allow_messaging: bool = False
    import_roots: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, path: Path, role: str, state_path: Path | None = None, **session: Any) -> Settings:
        """`state_path` is the adapter's setup-state.json, if that is not beside dkg.json."""
        config = disk.read_object(path)
        if not config:
            raise DkgError(f"{path} is missing or damaged. The operator can run the dkg.fleet.{role} role again.")
        state_path = state_path or path.with_name("setup-state.json")
        if config.get("managedBy", MANAGED_BY) != MANAGED_BY:
            # The node's Connect button has written upstream's defaults, which are open. The receipt has the policy.
            installed = as_object(disk.read_object(state_path.with_name("installed.json")).get("config"))
            config = {**config, **{key: installed.get(key) for key in _POLICY_KEYS}}
        state = disk.read_object(state_path)
        if move := Move.of_agent(state, session.get("home") or Path.home(), state_path.parent.parent):
            config, state = move.config(config), move.state(state)
        return cls(role, path, state_path, state, **session, **understood(config))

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
        # Without a DKG home nothing is read: the default one may belong to another node than daemon_url's.
        dkg_home = Path(os.path.expanduser(self.dkg_home or os.devnull))
        token = Token.found("dkg.json", self.bridge_token)
        return NodeAccess.find(dkg_home, self.daemon_url or DEFAULT_URL, self.state if self.daemon_url else {}, token)

    def node(self, timeout: float = 30, until: float = math.inf) -> Node:
        if not is_node_url(self.access.url):
            raise DkgError(f"The node's address is not usable. The operator can set {self.role}_daemon_url.")
        tokens = {"prime": f"{self.role}_bridge_token", "hermes": "DKG_API_TOKEN in this agent's environment"}
        other = tokens.get(self.agent, "the auth.token in it")
        return Node(self.access, timeout, min(until, self.until), f"Check {self.role}_dkg_home and {other}.")


def agent_name(agent: str, profile: str) -> str:
    return "/".join(filter(None, (agent, profile)))


def understood(config: Mapping[str, Any]) -> Json:
    """The keys that the runtime reads. One of the wrong type keeps its default or, if that is open, closes."""

    def is_valid(key: str) -> bool:
        if key == "retention_days":  # it leads to erasing, so it is never guessed
            return isinstance(config.get(key), int) and config[key] is not True and config[key] > 0
        if key == "team_graphs":
            return isinstance(config.get(key), list) and all(isinstance(one, str) and one for one in config[key])
        return isinstance(config.get(key), _KEYS[key]) and (key != "recall_from" or config[key] in RECALL_FROM)

    valid = {key: config[key] for key in _KEYS if is_valid(key)}
    closed = {key: value for key, value in _STRICTEST.items() if config.get(key) is not None}
    return {**default_limits(valid), **closed, **valid}


def default_limits(config: Mapping[str, Any]) -> Json:
    """With these, nothing leaves its project or the machine, except for the teams that `config` names."""
    return {
        "recall_from": Settings.recall_from,
        "allow_sharing": config.get("team_graphs") or False,
        "allow_messaging": Settings.allow_messaging,
    }
