"""What is particular to Claude Code."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ..._engine.locks import FolderLock
from ..._install.coding_agent.entries import Hooks, Server
from ..._install.coding_agent.host import Host
from ..._runtime import disk
from ..._runtime.coding_agents import CLAUDE
from ..._runtime.errors import Fault
from ..._runtime.text import Json, as_object

MANAGED_FOLDERS = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))


class Claude(Host):
    agent = CLAUDE
    title = "Claude Code"
    package = "@anthropic-ai/claude-code"

    def entries(self) -> tuple[Hooks, Server]:
        """The servers share a file with Claude Code's credentials and state, so that is never copied or rolled back."""
        path = self._state_file()
        lock = FolderLock(path.with_name(f"{path.name}.lock"))
        return Hooks(CLAUDE, self.agent_dir / "settings.json"), Server(CLAUDE, path, lock, is_backed_up=False)

    def hooks_off(self, hooks: Json, servers: Json) -> Iterator[Fault]:
        if hooks.get("disableAllHooks") is True:
            yield Fault(
                f"disableAllHooks in {self.hooks.path} switches the hooks off, so nothing is recalled or stored.",
                "That is the developer's choice: ask them, or set claude_adapter_memory_mode to tools-only.",
            )
        for folder in MANAGED_FOLDERS:
            for path in (folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))):
                managed = disk.read_object(path)
                for key in ("disableAllHooks", "allowManagedHooksOnly"):
                    if managed.get(key) is True:
                        yield self.switched_off_by_administrator(key, path)

    def _state_file(self) -> Path:
        """The variable takes it along even if it names the usual folder. A later run may not be given the variable."""
        legacy, inside = self.agent_dir / ".config.json", self.agent_dir / ".claude.json"
        if legacy.exists():
            return legacy
        edited = as_object(disk.read_object(self.state).get("edited"))
        is_named = inside.name in edited if edited else os.environ.get(CLAUDE.folder_variable)
        return inside if is_named or self.agent_dir != self.usual_folder else self.account.home / inside.name
