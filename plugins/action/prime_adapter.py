"""Check the config, and send the extension along with the call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..module_utils._engine.packing import pack
from ..plugin_utils._config import checked_config
from ..plugin_utils._payload import packed_payload
from ..plugin_utils._role import Call, Role
from ..plugin_utils._role_action import RoleAction

# Packed when Ansible loads this plugin, which is once, before it forks for each host.
_PAYLOAD = packed_payload("prime", "prime_skill", "dkg_tools")
_HISTORY_TAG = "prime_adapter_history"


class ActionModule(RoleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        config = checked_config(arguments.get("config", {}), "prime-config.schema.json", "prime_adapter")
        if "bridge_token" in config:
            config["bridge_token"] = pack(config["bridge_token"])
        is_present = arguments.get("state", "present") == "present"
        return {**arguments, "config": config, "_payload": _PAYLOAD if is_present else None}

    def calls(self, role: Role) -> Iterator[Call]:
        arguments = role.arguments(without=("import_history",))
        # The import shares the role's one task, so its tag is honoured here.
        asked, skipped = (set(role.variables.get(f"ansible_{kind}_tags", ())) for kind in ("run", "skip"))
        if asked & {"all", "tagged", *self._task.tags} != {_HISTORY_TAG}:
            yield Call("prime_adapter", arguments)
        if role["import_history"] and role["state"] == "present" and _HISTORY_TAG not in skipped:
            yield Call("prime_history", {"agent_dir": role["agent_dir"], "_config": arguments["config"]})
