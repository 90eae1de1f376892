"""Run the module that the task names. meta/runtime.yml also routes here each module that has nothing to prepare."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils._action import ModuleAction, action_of
from ..plugin_utils._agents import AGENTS

# Imported once, before Ansible forks for each host.
_ACTIONS = {f"dkg.fleet.{agent}_health": action_of(f"{agent}_health") for agent in AGENTS}


class ActionModule(ModuleAction):
    ARGUMENT_SPEC: ClassVar[dict[str, Any]] = {
        "name": {"type": "str", "required": True},
        "arguments": {"type": "dict", "required": True},
    }

    def call(self) -> tuple[str, dict[str, Any], type[ModuleAction]]:
        if self._task.action != "dkg.fleet._module":
            return super().call()
        options = self.validate_argument_spec(self.ARGUMENT_SPEC)[1]
        return (
            options["name"],
            options["arguments"],
            _ACTIONS.get(options["name"]) or action_of(options["name"].rpartition(".")[2]),
        )
