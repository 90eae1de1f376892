"""What we add to Codex's config.toml: our server and, beside the developer's own hooks there, ours."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .._setup.json_splice import DocumentError, Keys
from .._setup.toml_splice import TomlDocument, with_item, with_table, without_item, without_table
from .._shared.connections import CODEX, SERVER_NAME
from .._shared.text import Json
from .hook_entries import HookEntries, ServerEntry


class CodexConfig(ServerEntry):
    table = "mcp_servers"
    empty = b""

    def __init__(self, path: Path, *, holds_hooks: bool = False) -> None:
        super().__init__(CODEX, path)
        self.hooks, self.holds_hooks = HookEntries(CODEX, path), holds_hooks

    def parse(self, text: str) -> Json:
        return TomlDocument.parse(text).value

    def can_hold_hooks(self, text: str, value: Json) -> bool:
        """Not if the developer's are in an inline array or table, to which nothing can be appended."""
        try:
            self._with_hooks(text, value)
        except DocumentError:
            return False
        return True

    def places(self, value: Json) -> list[Keys]:
        return [*super().places(value), *self.hooks.places(value)]

    def changes(self, value: Json) -> list[tuple[Keys, Any]]:
        return [*super().changes(value), *(self.hooks.changes(value) if self.holds_hooks else ())]

    def surplus(self, value: Json) -> list[Keys]:
        return self.hooks.surplus(value) if self.holds_hooks else self.hooks.places(value)

    def shown(self, value: Json) -> Json:
        return {**super().shown(value), **self.hooks.shown(value)}

    def overwritten(self, text: str, earlier: Json | None) -> Json:
        return {}

    def added(self, text: str, value: Json) -> str:
        text = with_table(text, (self.table, SERVER_NAME), CODEX.server)
        return self._with_hooks(text, value) if self.holds_hooks else self._without_hooks(text, value)

    def removed(self, text: str, value: Json, record: Json, original: str | None) -> str:
        return without_table(self._without_hooks(text, value), (self.table, SERVER_NAME))

    def _with_hooks(self, text: str, value: Json) -> str:
        if self.hooks.changes(value) or self.hooks.surplus(value):
            text = self._without_hooks(text, value)
            for event, group in CODEX.hook_groups.items():
                text = with_item(text, ("hooks", event), group)
        return text

    def _without_hooks(self, text: str, value: Json) -> str:
        for event, group, place in reversed(self.hooks.found(value)):
            if len(value["hooks"][event][group]["hooks"]) > 1:
                cause = f"our {event} hook shares a group with another, as number {place + 1}. Take it out of that"
                raise DocumentError(text, max(0, text.find(" hook codex ")), cause)
            text = without_item(text, ("hooks", event), group)
        return text
