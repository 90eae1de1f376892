"""Check the config, and send the plugin along with the call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..plugin_utils._config import checked_config
from ..plugin_utils._payload import packed_payload, packed_pyyaml
from ..plugin_utils._role import Call, Role
from ..plugin_utils._role_action import RoleAction

# Packed when Ansible loads this plugin, which is once, before it forks for each host.
_PAYLOAD = packed_payload("hermes/dkg_hermes", "hermes/hook", "hermes/plugin", "hermes/skill", "dkg_tools")
_PYYAML = packed_pyyaml()
_SHORTHANDS = {"gateway_url": "gatewayUrl", "bridge_url": "url", "bridge_health_url": "healthUrl"}


class ActionModule(RoleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        config = checked_config(arguments.get("config", {}), "hermes-config.schema.json", "hermes_adapter")
        addresses = {name: config.pop(shorthand) for shorthand, name in _SHORTHANDS.items() if shorthand in config}
        config["bridge"] = {**config.get("bridge", {}), **addresses}
        is_present = arguments.get("state", "present") == "present"
        return {**arguments, "config": config, "_payload": _PAYLOAD if is_present else None, "_pyyaml": _PYYAML}

    def calls(self, role: Role) -> Iterator[Call]:
        first, *others = role.variables.profiles(role.name)
        arguments = {**role.arguments(without=("profiles",)), "shares_machine": len(role["users"]) > 1}
        yield Call(role.name, {**arguments, "profile": first})
        # An address has one port, so it goes to the first profile, as Mode B does.
        arguments.update(config={**arguments["config"], "bridge": {}, **dict.fromkeys(_SHORTHANDS)}, mode_b={})
        # A node has one Hermes record. Any profile may turn out to hold it, so each gets to give it up.
        arguments["register_with_node"] &= role["state"] != "present"
        yield from (Call(role.name, {**arguments, "profile": profile}) for profile in others)
