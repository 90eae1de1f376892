"""The agents of an account that are connected (schemas/connection.schema.json), and how hooks reach `dkg-fleet`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple, TypeVar

from . import disk
from .paths import AccountPaths
from .text import Json, as_text

_STORED_KEYS = ("role", "config", "state", "profile", "envFile")

Parsed = TypeVar("Parsed", bound="ConnectionFile")


SERVER_NAME = "dkg-fleet"  # `dkg mcp setup` overwrites a server named dkg
PROBE_EVENT = "DkgFleetProbe"  # health's: the hook names its dkg.json, and writes nothing

HOOK_SECONDS = 10
_BY_TILDE = "~/.local/bin/dkg-fleet"  # for a host that would put a variable's value into the line, unquoted
_GUARD_VARIABLES = (
    "DKG_ALLOW_DIRECT_PUBLISH",
    "DKG_ALLOW_CONTEXT_GRAPH_ADMIN_TOOLS",
    "DKG_ALLOW_SHARING",
    "DKG_ALLOW_MESSAGING",
    "DKG_IMPORT_ROOTS",
)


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

    @classmethod
    def all_of(cls: type[Parsed], account: AccountPaths) -> list[Parsed]:
        """Less those whose folder has been deleted, which stay listed until the next run."""
        names = (name for name in disk.names_in(account.connections) if name.endswith(".json"))
        found = (cls.parse(disk.read_object(account.connections / name, disk.MIB), account.home) for name in names)
        return [connection for connection in found if connection and os.path.lexists(connection.state.parent)]

    @property
    def agent(self) -> str:
        return self.role.removesuffix("_adapter")

    @property
    def name(self) -> str:
        return agent_name(self.agent, self.profile)

    def stored(self, home: Path) -> Json:
        """Paths in the home are relative to it, so that a home that was moved or copied never leads to the old one."""
        values = (one.relative_to(home) if isinstance(one, Path) and one.is_relative_to(home) else one for one in self)
        return {key: str(value) for key, value in zip(_STORED_KEYS, values) if value}


def agent_name(agent: str, profile: str) -> str:
    return "/".join(filter(None, (agent, profile)))


class CodingAgent(NamedTuple):
    name: str
    folder: str  # in the home
    folder_variable: str  # which moves it
    after_command: str  # the event that tells of a command that failed
    hides_variables: bool = False  # from a server, unless its entry names them
    below_variable: str = ""  # the folder's name, if the variable names its parent
    program: str = '"$HOME/.local/bin/dkg-fleet"'

    @property
    def role(self) -> str:
        return f"{self.name}_adapter"

    @property
    def named_folder(self) -> str:
        """By this process's environment. Empty if that names none."""
        return (place := os.environ.get(self.folder_variable, "")) and os.path.join(place, self.below_variable).rstrip(
            "/"
        )

    def hook_line(self, *arguments: str) -> str:
        """Exit 2 would block the prompt, so it ends in 0 even with our files gone, and takes the unread input."""
        command = " ".join([self.program, "hook", self.name, *arguments])
        return f"/bin/sh -c '{command} 2>/dev/null || cat >/dev/null; exit 0'"

    @property
    def hook(self) -> Json:
        """For each of its events. It must never change, or Codex asks every developer to trust it again."""
        return {"type": "command", "command": self.hook_line(), "timeout": HOOK_SECONDS}

    @property
    def hook_groups(self) -> dict[str, Json]:
        """By event."""
        groups: dict[str, Json] = {
            event: {"hooks": [self.hook]} for event in ("SessionStart", "UserPromptSubmit", "Stop")
        }
        # A failure that a pipe hides is a success to Claude Code, which has an event for each.
        after = dict.fromkeys([self.after_command, "PostToolUse"])
        return {**groups, **{event: {"matcher": "Bash", "hooks": [self.hook]} for event in after}}

    @property
    def server(self) -> Json:
        """It names no home, so it holds when the home is moved."""
        passed = {"env_vars": [self.folder_variable, *_GUARD_VARIABLES]} if self.hides_variables else {}
        return {"command": "/bin/sh", "args": ["-c", f"exec {self.program} mcp {self.name}"], **passed}

    def connection(self, agent_dir: Path) -> ConnectionFile:
        state_dir = agent_dir / f".dkg-adapter-{self.name}"
        return ConnectionFile(self.role, state_dir / "dkg.json", state_dir / "setup-state.json")


CLAUDE = CodingAgent("claude", ".claude", "CLAUDE_CONFIG_DIR", "PostToolUseFailure")
CODEX = CodingAgent("codex", ".codex", "CODEX_HOME", "PostToolUse", hides_variables=True)
GEMINI = CodingAgent("gemini", ".gemini", "GEMINI_CLI_HOME", "AfterTool", below_variable=".gemini", program=_BY_TILDE)
COPILOT = CodingAgent("copilot", ".copilot", "COPILOT_HOME", "postToolUse", program=_BY_TILDE)
OPENCODE = CodingAgent("opencode", ".config/opencode", "XDG_CONFIG_HOME", "Failure", below_variable="opencode")
CODING_AGENTS = {agent.name: agent for agent in (CLAUDE, CODEX, GEMINI, COPILOT, OPENCODE)}


def opencode_database(home: Path) -> Path:
    folder = home / (os.environ.get("XDG_DATA_HOME") or ".local/share")
    return folder / "opencode" / (os.environ.get("OPENCODE_DB") or "opencode.db")
