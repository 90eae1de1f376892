"""Check the config, and send the extension along with the call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..plugin_utils._config import adapter_arguments
from ..plugin_utils._payload import packed_payload
from ..plugin_utils._role import Call, Role
from ..plugin_utils._role_action import RoleAction

# Packed when Ansible loads this plugin, which is once, before it forks for each host.
_PAYLOAD = packed_payload("prime", "prime_skill", "dkg_tools")
_HISTORY_TAG = "prime_adapter_history"


class ActionModule(RoleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        return adapter_arguments("prime", arguments, _PAYLOAD)

    def calls(self, role: Role) -> Iterator[Call]:
        arguments = role.arguments(without=("import_history",))
        # The import shares the role's one task, so its tag is honoured here.
        asked, skipped = (set(role.variables.get(f"ansible_{kind}_tags", ())) for kind in ("run", "skip"))
        if asked & {"all", "tagged", *self._task.tags} != {_HISTORY_TAG}:
            yield Call("prime_adapter", arguments)
        if role["import_history"] and role["state"] == "present" and _HISTORY_TAG not in skipped:
            yield Call("prime_history", {"agent_dir": role["agent_dir"], "_config": arguments["config"]})
