"""One agent's dkg.json. It is read for each use, so that a change needs no restart."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from . import disk
from .errors import DkgError
from .node.address import DEFAULT_URL, NodeAccess, is_node_url
from .node.client import Node
from .node.tokens import Token
from .text import Json

_KEYS = {
    **dict.fromkeys(("daemon_url", "dkg_home", "bridge_token", "context_graph", "memory_assertion"), str),
    **dict.fromkeys(("memory_mode", "publish_tool"), str),
    **dict.fromkeys(("allow_direct_publish", "allow_context_graph_admin_tools"), bool),
    "import_roots": list,
}


@dataclass(frozen=True)
class Settings:
    role: str  # the Ansible role that wrote the file, whose variables a refusal names
    path: Path
    state_path: Path
    state: Json = field(repr=False)
    environment: Mapping[str, str] = field(repr=False)
    daemon_url: str = ""
    dkg_home: str = ""
    bridge_token: str = field(default="", repr=False)
    context_graph: str = "agent-context"
    memory_assertion: str = "memory"
    memory_mode: str = ""
    publish_tool: str = "direct"
    allow_direct_publish: bool = False
    allow_context_graph_admin_tools: bool = False
    import_roots: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, path: Path, role: str, state_path: Path | None = None) -> Settings:
        """A key that is missing or has the wrong type keeps its default, which for a guard is closed.

        `state_path` is the adapter's setup-state.json, if that is not beside dkg.json.
        """
        config = disk.read_object(path)
        if not config:
            raise DkgError(f"{path} is missing or damaged. The operator can run the dkg.fleet.{role} role again.")
        state_path = state_path or path.with_name("setup-state.json")
        given = {key: config[key] for key, kind in _KEYS.items() if isinstance(config.get(key), kind)}
        return cls(role, path, state_path, disk.read_object(state_path), os.environ, **given)

    @property
    def agent(self) -> str:
        return self.role.removesuffix("_adapter")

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
        # Only Prime Agent's dkg.json holds a token.
        other = f"{self.role}_bridge_token" if self.agent == "prime" else "DKG_API_TOKEN in this agent's environment"
        return Node(self.access, timeout, until, f"Check {self.role}_dkg_home and {other}.")
