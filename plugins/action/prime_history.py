"""Pack the config that the role passes, since it may hold the token."""

from __future__ import annotations

from typing import Any

from ..module_utils._setup.module import pack
from ..plugin_utils._action import ModuleAction
from ..plugin_utils._config import checked_config


class ActionModule(ModuleAction):
    @staticmethod
    def prepare(module: str, arguments: dict[str, Any]) -> dict[str, Any]:
        arguments = ModuleAction.prepare(module, arguments)
        if "_config" not in arguments:
            return arguments
        config = checked_config(arguments["_config"], "prime")
        return {**arguments, "_config": pack(config)}
