"""What is particular to Claude Code."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from .._setup.installed import Layout, read_undo
from .._setup.locks import FolderLock
from .._shared import disk
from .._shared.connections import CLAUDE, SERVER_NAME
from .._shared.disk import readable_part
from .._shared.errors import Fault
from .._shared.text import Json, as_object
from .hook_entries import HookEntries, ServerEntry
from .spliced_agent import SplicedAgent

MANAGED_FOLDERS = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
MANAGED_PREFERENCES = Path("/Library/Managed Preferences")

_MANAGED_FILES = ("managed-settings.json", "managed-settings.d/*.json")
_ONLY_PLUGINS, _ALLOWED, _DENIED = "strictPluginOnlyCustomization", "allowedMcpServers", "deniedMcpServers"


class Claude(SplicedAgent):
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
                f"disableAllHooks in {self.hook_entries.path} switches the hooks off, so there is no memory.",
                "That is the developer's choice: ask them, or set claude_adapter_memory_mode to tools-only.",
            )
        for path, policy in self._policies:
            keys = [key for key in ("disableAllHooks", "allowManagedHooksOnly") if policy.get(key) is True]
            for key in (*keys, *[_ONLY_PLUGINS] * _takes_only_plugins(policy, "hooks")):
                yield self.switched_off_by_administrator(key, path)

    def server_off(self) -> Iterator[Fault]:
        for path in filter(os.path.lexists, (folder / "managed-mcp.json" for folder in MANAGED_FOLDERS)):
            yield self.server_barred_by_administrator("The list of servers", path)
        for path, policy in self._policies:
            if _takes_only_plugins(policy, "mcp"):
                yield self.server_barred_by_administrator(_ONLY_PLUGINS, path)
            if any(map(_names_our_server, _rules_in(policy, _DENIED))):
                yield self.server_barred_by_administrator(_DENIED, path)
        lists = {path: _rules_in(policy, _ALLOWED) for path, policy in self._policies if _ALLOWED in policy}
        rules = [rule for one in lists.values() for rule in one]
        # Once a rule names a command, a name is no longer enough.
        if lists and not any(map(_names_our_server, [one for one in rules if "serverCommand" in one] or rules)):
            yield self.server_barred_by_administrator(_ALLOWED, min(lists))

    @cached_property
    def _policies(self) -> list[tuple[Path, Json]]:
        """The administrator's: in files, from the organisation's server, and in a Mac's managed preferences."""
        paths = [path for folder in MANAGED_FOLDERS for name in _MANAGED_FILES for path in sorted(folder.glob(name))]
        policies = [(path, disk.read_object(path)) for path in (*paths, self.layout.agent_dir / "remote-settings.json")]
        folders = (MANAGED_PREFERENCES / self.layout.account.name, MANAGED_PREFERENCES)
        preferences = filter(os.path.isfile, (folder / "com.anthropic.claudecode.plist" for folder in folders))
        return [*policies, *((path, _preferences_in(path)) for path in preferences)]


def _preferences_in(path: Path) -> Json:
    import plistlib  # which only such a Mac should wait for
    from xml.parsers.expat import ExpatError

    with suppress(OSError, ValueError, ExpatError):
        return as_object(plistlib.loads(path.read_bytes()))
    return {}


def _takes_only_plugins(policy: Json, surface: str) -> bool:
    locked = policy.get(_ONLY_PLUGINS)
    return locked is True or (isinstance(locked, list) and surface in locked)


def _rules_in(policy: Json, key: str) -> list[Json]:
    return list(map(as_object, policy[key])) if isinstance(policy.get(key), list) else []


def _names_our_server(rule: Json) -> bool:
    command = [CLAUDE.server["command"], *CLAUDE.server["args"]]
    return rule.get("serverName") == SERVER_NAME or rule.get("serverCommand") == command


def _state_file(layout: Layout) -> Path:
    """The variable takes it along even if it names the usual folder. A later run may not be given the variable."""
    home, legacy, inside = layout.account.home, layout.agent_dir / ".config.json", layout.agent_dir / ".claude.json"
    if legacy.exists():
        return legacy
    edited = read_undo(layout, readable_part)
    is_named = inside.name in edited if edited else os.environ.get(CLAUDE.folder_variable)
    return inside if is_named or layout.agent_dir != home / CLAUDE.folder else home / inside.name
