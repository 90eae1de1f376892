"""Check the config, and send the command along with the call."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._action import ModuleAction
from ..plugin_utils._coding_agent_action import prepared


class ActionModule(ModuleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        return prepared("claude", arguments)
