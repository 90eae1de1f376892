"""Check a rollout's variables before any host is changed, and say which hosts are online."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from ansible.utils.helpers import pct_to_int

from ..module_utils._setup.checks import STATUSES
from ..module_utils._shared.errors import DkgError
from ..plugin_utils._fleet_action import FleetAction
from ..plugin_utils._report.rows import FLAGS, batch_variables, is_offline, rows_of
from ..plugin_utils._team.inventory import teams_in
from ..plugin_utils._variables import Variables

_BATCH_SIZE = re.compile(r"[1-9][0-9]*%?")


class ActionModule(FleetAction):
    ARGUMENT_SPEC: ClassVar[dict[str, Any]] = {
        "batches": {"type": "list", "elements": "raw", "default": [1, "10%", "25%", "100%"]},
        "max_fail_percentage": {"type": "float", "default": 0},
        "require": {"type": "list", "elements": "str", "choices": STATUSES},
        "forbid": {"type": "list", "elements": "str", "choices": FLAGS, "default": []},
    }

    def work(self, options: dict[str, Any], task_vars: Mapping[str, Any]) -> dict[str, Any]:
        batches = [str(size) for size in options["batches"]]
        if not batches or not all(map(_BATCH_SIZE.fullmatch, batches)):
            raise DkgError("dkg_rollout_batches must be a list of counts or percentages, such as [1, 10%, 100%].")
        if not 0 <= options["max_fail_percentage"] <= 100:
            raise DkgError("dkg_rollout_max_fail_percentage must be a number from 0 to 100.")
        if options["require"] == []:
            raise DkgError("dkg_rollout_require must name at least one status, or no host could pass.")
        if task_vars.get("__dkg_is_site"):
            teams_in(Variables(self._templar, self._loader))
        hosts = batch_variables(task_vars)
        online = [host for host, variables in hosts.items() if not is_offline(rows_of(host, variables))]
        canaries, *rest = (pct_to_int(size, len(online)) for size in batches)
        return {**options, "canaries": canaries, "batches": rest or [canaries], "online": online}
