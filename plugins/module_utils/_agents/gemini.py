"""What is particular to Gemini CLI. It loads an extension of ours, so none of the developer's files is edited."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from .._setup.jsonc_splice import read_settings
from .._setup.owned_file import OwnedFile
from .._setup.resources import Resource
from .._shared import disk
from .._shared.connections import GEMINI, HOOK_SECONDS, SERVER_NAME
from .._shared.errors import Fault
from .._shared.text import Json, as_object
from .hook_agent import HookAgent

SYSTEM_SETTINGS = (Path("/etc/gemini-cli/settings.json"), Path("/Library/Application Support/GeminiCli/settings.json"))

_EXTENSION = f"extensions/{SERVER_NAME}"


class Gemini(HookAgent):
    agent = GEMINI
    package = "@google/gemini-cli"
    own_files = (f"{_EXTENSION}/hooks/hooks.json", f"{_EXTENSION}/gemini-extension.json")

    def declare(self) -> list[Resource]:
        hook = {"hooks": [{**GEMINI.hook, "name": SERVER_NAME, "timeout": 1000 * HOOK_SECONDS}]}
        events: Json = {event: [hook] for event in ("SessionStart", "BeforeAgent", "AfterAgent")}
        events[GEMINI.after_command] = [{"matcher": "run_shell_command", **hook}]
        manifest = {"name": SERVER_NAME, "version": "1", "mcpServers": {SERVER_NAME: GEMINI.server}}
        contents = (disk.dump_json({"hooks": events}) if self.has_hooks else None, disk.dump_json(manifest))
        folder = self.layout.agent_dir / _EXTENSION
        return [OwnedFile(self.context, path, one, folder) for path, one in zip(self.layout.owned, contents)]

    def their_servers(self) -> tuple[Path, Json]:
        path, settings = next(iter(self._settings.items()))
        return path, as_object(settings.get("mcpServers"))

    def hooks_off(self) -> Iterator[Fault]:
        for path, settings in self._settings.items():
            hooks = as_object(settings.get("hooksConfig"))
            if hooks.get("enabled") is False or SERVER_NAME in _listed(hooks, "disabled"):
                yield self.switched_off_by_administrator("hooksConfig", path)

    def server_off(self) -> Iterator[Fault]:
        for path, settings in self._settings.items():
            mcp = as_object(settings.get("mcp"))
            if SERVER_NAME in _listed(mcp, "excluded") or SERVER_NAME not in (_listed(mcp, "allowed") or [SERVER_NAME]):
                yield self.server_barred_by_administrator("mcp", path)
            if _listed(as_object(settings.get("security")), "allowedExtensions"):
                detail = f"security.allowedExtensions in {path} keeps our extension out, so there is no memory."
                yield Fault(detail, "Take that key out. It admits only what `gemini extensions install` has installed.")
        path = self.layout.agent_dir / "extensions" / "extension-enablement.json"
        overrides = _listed(as_object(read_settings(path).get(SERVER_NAME)), "overrides")
        if f"!{self.layout.account.home}/*" in overrides:
            detail = f"Our extension is switched off in {path}, so there is no memory."
            yield Fault(detail, f"That is the developer's choice. `gemini extensions enable {SERVER_NAME}` undoes it.")

    @cached_property
    def _settings(self) -> dict[Path, Json]:
        return {path: read_settings(path) for path in (self.layout.agent_dir / "settings.json", *SYSTEM_SETTINGS)}


def _listed(settings: Json, key: str) -> list[object]:
    return list(settings[key]) if isinstance(settings.get(key), list) else []
