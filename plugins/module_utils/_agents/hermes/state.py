"""The keys of setup-state.json that are Hermes' own."""

from __future__ import annotations

from typing import Any

from ..._install.state import SetupState
from ..._runtime.text import as_object


class State(SetupState):
    def part(self, key: str) -> dict[str, Any]:
        return as_object(self.stored.get(key))

    @property
    def prior_provider(self) -> str | None:
        name = self.part("priorMemoryProvider").get("provider")
        # Upstream records `provider: null` by its spelling.
        return name if isinstance(name, str) and name not in ("", "null", "~", "dkg") else None

    @property
    def backup_path(self) -> object:
        return self.part("priorMemoryProvider").get("configBackupPath") or self.text("configBackupPath")

    @property
    def withholds_provider(self) -> bool:
        """Whether no provider is elected because of a disconnect, rather than by the developer's choice."""
        return self.stored.get("providerWithheld", self.is_disconnected and not self.is_ours) is True
