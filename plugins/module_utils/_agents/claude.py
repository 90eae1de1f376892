"""What is particular to Claude Code."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from .._setup.installed import Layout, read_undo
from .._setup.locks import FolderLock
from .._shared import disk
from .._shared.connections import CLAUDE
from .._shared.disk import readable_part
from .._shared.errors import Fault
from .hook_agent import HookAgent
from .hook_entries import HookEntries, ServerEntry

MANAGED_FOLDERS = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))


class Claude(HookAgent):
    agent = CLAUDE
    package = "@anthropic-ai/claude-code"

    @classmethod
    def entries(cls, layout: Layout) -> tuple[HookEntries, ServerEntry]:
        """The servers share a file with Claude Code's credentials and state, so that is never copied or rolled back."""
        path = _state_file(layout)
        lock = FolderLock(path.with_name(f"{path.name}.lock"))
        return HookEntries(CLAUDE, layout.agent_dir / "settings.json"), ServerEntry(
            CLAUDE, path, lock, is_backed_up=False
        )

    def hooks_off(self) -> Iterator[Fault]:
        if self.hooks.found.value.get("disableAllHooks") is True:
            yield Fault(
                f"disableAllHooks in {self.layout.hooks.path} switches the hooks off, so there is no memory.",
                "That is the developer's choice: ask them, or set claude_adapter_memory_mode to tools-only.",
            )
        for folder in MANAGED_FOLDERS:
            for path in (folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))):
                managed = disk.read_object(path)
                for key in ("disableAllHooks", "allowManagedHooksOnly"):
                    if managed.get(key) is True:
                        yield self.switched_off_by_administrator(key, path)


def _state_file(layout: Layout) -> Path:
    """The variable takes it along even if it names the usual folder. A later run may not be given the variable."""
    home, legacy, inside = layout.account.home, layout.agent_dir / ".config.json", layout.agent_dir / ".claude.json"
    if legacy.exists():
        return legacy
    edited = read_undo(layout, readable_part)
    is_named = inside.name in edited if edited else os.environ.get(CLAUDE.folder_variable)
    return inside if is_named or layout.agent_dir != home / CLAUDE.folder else home / inside.name
