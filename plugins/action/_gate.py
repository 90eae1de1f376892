"""Judge one batch of a rollout."""

from __future__ import annotations

from typing import Any, ClassVar

from ..module_utils._health.checks import STATUSES
from ..plugin_utils._fleet_action import FleetAction, Hosts
from ..plugin_utils._report.rollout import is_over_budget, judge


class ActionModule(FleetAction):
    ARGUMENT_SPEC: ClassVar[dict[str, Any]] = {
        "max_fail_percentage": {"type": "float", "required": True},
        "require": {"type": "list", "elements": "str"},
    }

    def work(self, options: dict[str, Any], hosts: Hosts) -> dict[str, Any]:
        # A dry run changed nothing, so only a refusal of the setup can count against a host.
        require = STATUSES if self._task.check_mode else options["require"]
        verdicts = {host: judge(host, variables, require) for host, variables in hosts.items()}
        return {
            "verdicts": verdicts,
            "has_judged": set(verdicts.values()) != {"pending"},
            "halted": is_over_budget(list(verdicts.values()), options["max_fail_percentage"]),
        }
