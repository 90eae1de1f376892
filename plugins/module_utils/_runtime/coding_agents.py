"""Claude Code and Codex: where our files lie in their folders, and how they call `dkg-fleet`."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from .connection_file import ConnectionFile
from .text import Json

SERVER_NAME = "dkg-fleet"  # `dkg mcp setup` overwrites a server named dkg
HOOK_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")
PROBE_EVENT = "DkgFleetProbe"  # health's: the hook names its dkg.json, and writes nothing

_HOOK_SECONDS = 10
_COMMAND = '"$HOME/.local/bin/dkg-fleet"'
_GUARD_VARIABLES = (
    "DKG_ALLOW_DIRECT_PUBLISH",
    "DKG_ALLOW_CONTEXT_GRAPH_ADMIN_TOOLS",
    "DKG_ALLOW_SHARING",
    "DKG_ALLOW_MESSAGING",
    "DKG_IMPORT_ROOTS",
)


class CodingAgent(NamedTuple):
    name: str
    folder: str  # in the home
    folder_variable: str  # which moves it
    hides_variables: bool = False  # from a server, unless its entry names them

    @property
    def role(self) -> str:
        return f"{self.name}_adapter"

    @property
    def hook(self) -> Json:
        """For each of HOOK_EVENTS. It must never change, or Codex asks every developer to trust it again.

        Exit 2 would block the prompt, so it ends in 0 even with our files gone, and takes the input that they left.
        """
        line = f"{_COMMAND} hook {self.name} 2>/dev/null || cat >/dev/null; exit 0"
        return {"type": "command", "command": f"/bin/sh -c '{line}'", "timeout": _HOOK_SECONDS}

    @property
    def server(self) -> Json:
        """It names no home, so it holds when the home is moved."""
        passed = {"env_vars": [self.folder_variable, *_GUARD_VARIABLES]} if self.hides_variables else {}
        return {"command": "/bin/sh", "args": ["-c", f"exec {_COMMAND} mcp {self.name}"], **passed}

    def connection(self, agent_dir: Path) -> ConnectionFile:
        state_dir = agent_dir / f".dkg-adapter-{self.name}"
        return ConnectionFile(self.role, state_dir / "dkg.json", state_dir / "setup-state.json")


def prompts_folder(config: Path) -> Path:
    """Beside an agent's dkg.json. The first hook makes it."""
    return config.with_name("prompts")


CLAUDE = CodingAgent("claude", ".claude", "CLAUDE_CONFIG_DIR")
CODEX = CodingAgent("codex", ".codex", "CODEX_HOME", hides_variables=True)
CODING_AGENTS = {agent.name: agent for agent in (CLAUDE, CODEX)}
