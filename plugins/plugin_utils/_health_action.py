"""The controller's half of a health module: tell it what the install is judged against."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._runtime.errors import DkgError
from . import _wanted_config
from ._action import ModuleAction
from ._config import checked_config
from ._payload import ORIGIN
from ._variables import Variables


class HealthAction(ModuleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        return {**arguments, "_aim": {**ORIGIN, **arguments.get("_aim", {})}}

    @staticmethod
    def from_variables(module: str, variables: Variables, *, is_for_report: bool) -> dict[str, Any]:
        agent = module.rpartition(".")[2].removesuffix("_health")
        try:
            aim = _wanted_config.aim(variables, agent)
            config = checked_config(aim["config"], f"{agent}-config.schema.json", f"{agent}_adapter")
            aim = {"state": aim["state"], "config": config}
        except (AnsibleError, DkgError) as error:  # health itself needs none of these variables
            aim = {"unreadable": f"The inventory's policy cannot be read. {error}"}
        return {"_aim": {**aim, "finds_installs": is_for_report, "is_gate": bool(variables.get("__dkg_is_gate"))}}
