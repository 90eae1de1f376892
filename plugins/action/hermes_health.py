"""Nothing to prepare but the check of the account's name."""

from __future__ import annotations

from ..plugin_utils._action import ModuleAction


class ActionModule(ModuleAction):
    pass
