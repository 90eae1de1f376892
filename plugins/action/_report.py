"""Print the fleet's report, write it, and name the hosts that fail its gate."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from ansible.utils.display import Display

from ..plugin_utils._fleet_action import FleetAction
from ..plugin_utils._report.rows import FLAGS, ROW_STATUSES
from ..plugin_utils._report.run import make_report


class ActionModule(FleetAction):
    ARGUMENT_SPEC: ClassVar[dict[str, Any]] = {
        "dir": {"type": "path", "required": True},
        "require": {"type": "list", "elements": "str", "choices": ROW_STATUSES},
        "forbid": {"type": "list", "elements": "str", "choices": FLAGS, "default": []},
        "stale_days": {"type": "float", "default": 14},
        "merge": {"type": "list", "elements": "path", "default": []},
        "rollout": {"type": "bool", "default": False},
    }

    def work(self, options: dict[str, Any], task_vars: Mapping[str, Any]) -> dict[str, Any]:
        say, warn = Display().display, Display().warning
        return {"culprits": make_report(options, task_vars, is_dry_run=self._task.check_mode, say=say, warn=warn)}
