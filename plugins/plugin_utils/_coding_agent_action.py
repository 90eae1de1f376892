"""The controller's half of claude_adapter and codex_adapter."""

from __future__ import annotations

from typing import Any

from ..module_utils._engine.packing import pack
from ._config import checked_config
from ._payload import packed_payload

# Packed when Ansible loads a plugin, which is once, before it forks for each host.
_PAYLOAD = packed_payload()


def prepared(agent: str, arguments: dict[str, Any]) -> dict[str, Any]:
    config = checked_config(arguments.get("config", {}), f"{agent}-config.schema.json", f"{agent}_adapter")
    if "bridge_token" in config:
        config["bridge_token"] = pack(config["bridge_token"])
    is_present = arguments.get("state", "present") == "present"
    return {**arguments, "config": config, "_payload": _PAYLOAD if is_present else None}
