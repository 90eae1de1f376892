"""Take in what the hosts did for their teams, and say what they are to do next."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict
from typing import Any, ClassVar

from ansible.utils.display import Display

from ..plugin_utils._fleet_action import FleetAction
from ..plugin_utils._team import scope, steps, summary
from ..plugin_utils._team.progress import Progress
from ..plugin_utils._variables import Variables


class ActionModule(FleetAction):
    ARGUMENT_SPEC: ClassVar[dict[str, Any]] = {"begin": {"type": "bool", "default": False}}

    def work(self, options: dict[str, Any], task_vars: Mapping[str, Any]) -> dict[str, Any]:
        progress = scope.begin(Variables(self._templar, self._loader)) if options["begin"] else _resumed(task_vars)
        title, calls = steps.next_step(progress)
        hosts = list({node["host"]: None for node in progress.nodes.values()})
        if calls:
            return {
                "hosts": hosts,
                "title": title,
                "calls": calls,
                "is_first": options["begin"],
                "progress": asdict(progress),
            }
        summary.charge_leavers(progress)
        for warning in summary.warnings(progress):
            Display().warning(warning)
        failures = {host: " ".join(dict.fromkeys(messages)) for host, messages in progress.failures.items()}
        return {"hosts": hosts, "calls": {}, "teams": summary.results(progress), "failures": failures}


def _resumed(task_vars: Mapping[str, Any]) -> Progress:
    last = task_vars["__dkg_team"]
    progress = Progress(**deepcopy(last["progress"]))
    for host, calls in last["calls"].items():
        registered = task_vars["hostvars"].raw_get(host)["__dkg_team_calls"]
        for call, result in zip(calls, registered.get("results") or [registered] * len(calls)):
            progress.take(call, result)
    return progress
