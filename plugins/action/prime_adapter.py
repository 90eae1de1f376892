"""Check the config, and send the extension along with the call."""

from __future__ import annotations

from typing import Any

from ..module_utils._engine.packing import pack
from ..plugin_utils._action import ModuleAction
from ..plugin_utils._config import checked_config
from ..plugin_utils._payload import packed_payload

# Packed when Ansible loads this plugin, which is once, before it forks for each host.
_PAYLOAD = packed_payload("prime", "prime_skill", "dkg_tools")


class ActionModule(ModuleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        config = checked_config(arguments.get("config", {}), "prime-config.schema.json", "prime_adapter")
        if "bridge_token" in config:
            config["bridge_token"] = pack(config["bridge_token"])
        is_present = arguments.get("state", "present") == "present"
        return {**arguments, "config": config, "_payload": _PAYLOAD if is_present else None}
