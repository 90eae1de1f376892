"""Check the config, and send the plugin along with the call."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._action import ModuleAction
from ..plugin_utils._config import checked_config
from ..plugin_utils._payload import packed_payload, packed_pyyaml

# Packed when Ansible loads this plugin, which is once, before it forks for each host.
_PAYLOAD = packed_payload("hermes/dkg_hermes", "hermes/hook", "hermes/plugin", "hermes/skill", "dkg_tools")
_PYYAML = packed_pyyaml()
_SHORTHANDS = {"gateway_url": "gatewayUrl", "bridge_url": "url", "bridge_health_url": "healthUrl"}


class ActionModule(ModuleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        config = checked_config(arguments.get("config", {}), "hermes-config.schema.json", "hermes_adapter")
        addresses = {name: config.pop(shorthand) for shorthand, name in _SHORTHANDS.items() if shorthand in config}
        config["bridge"] = {**config.get("bridge", {}), **addresses}
        is_present = arguments.get("state", "present") == "present"
        return {**arguments, "config": config, "_payload": _PAYLOAD if is_present else None, "_pyyaml": _PYYAML}
