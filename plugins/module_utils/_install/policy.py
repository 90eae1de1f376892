"""dkg.json: the operator's policy, completed from the machine."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._engine.account import Account
from .._engine.steps import Diff
from .._runtime.node.address import NodeAccess
from .._runtime.ownership import MANAGED_BY

_SECRET = "bridge_token"
_URL_CREDENTIALS = re.compile(r"(?<=://).*@|(?<=[?#]).*")
_NAMES = {"context_graph": "agent-context", "memory_assertion": "memory"}
CLOSED_GUARDS: dict[str, Any] = {
    "allow_direct_publish": False,
    "allow_context_graph_admin_tools": False,
    "import_roots": [],
}


@dataclass(frozen=True)
class Policy:
    """What one agent's dkg.json holds beyond the keys that all have."""

    upstream: str  # the managedBy of a file that is taken over
    memory_modes: Sequence[str]  # the first is the default
    own_keys: Sequence[str] = ()

    @property
    def recorded_keys(self) -> list[str]:
        return ["managedBy", "daemon_url", "dkg_home", *_NAMES, "memory_mode", *CLOSED_GUARDS, *self.own_keys]

    @property
    def keys(self) -> list[str]:
        """Any other key is the developer's. publish_guard is upstream's form of the guards."""
        return [*self.recorded_keys, "bridge_token", "publish_guard"]

    def wanted(
        self, given: Mapping[str, Any], on_host: Mapping[str, Any], node: NodeAccess, account: Account
    ) -> dict[str, Any]:
        """A name or the mode that is left unset keeps the value on the host. A guard never does."""
        config: dict[str, Any] = {"managedBy": MANAGED_BY, "daemon_url": node.url, "dkg_home": str(node.dkg_home)}
        for key, default in {**_NAMES, "memory_mode": self.memory_modes[0]}.items():
            config[key] = given.get(key) or (on_host[key] if self._is_usable(key, on_host.get(key)) else default)
        for key, closed in CLOSED_GUARDS.items():
            config[key] = given.get(key) or closed
        config["import_roots"] = [str(account.expand(root, "An import root")) for root in config["import_roots"]]
        return {**config, **{key: value for key, value in on_host.items() if key not in self.keys}}

    def recorded(self, config: Mapping[str, Any]) -> dict[str, Any]:
        return {key: config.get(key, CLOSED_GUARDS.get(key)) for key in self.recorded_keys}

    def diff(self, path: Path, before: Mapping[str, Any] | None, after: Mapping[str, Any]) -> Diff:
        """Of the token, only that it changed. Other people's keys may be secrets, and are left out."""
        before = before or {}
        old, new = ({key: shown(key, side[key]) for key in self.keys if key in side} for side in (before, after))
        if _SECRET in old and _SECRET in new and before[_SECRET] != after[_SECRET]:
            new[_SECRET] = "(hidden, changed)"
        return Diff(str(path), old, new)

    def _is_usable(self, key: str, value: object) -> bool:
        return value in self.memory_modes if key == "memory_mode" else isinstance(value, str) and bool(value)


def shown(key: str, value: Any) -> Any:
    if key == _SECRET:
        return "(hidden)"
    return _URL_CREDENTIALS.sub("(hidden)", value) if key.endswith("_url") and isinstance(value, str) else value
