"""The controller's half of a health module: tell it what the install is judged against."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible.template import Templar, trust_as_template

from ..module_utils._runtime.errors import DkgError
from ._action import ModuleAction
from ._config import checked_config
from ._payload import ORIGIN

_AIM = trust_as_template("lookup('dkg.fleet._derive', 'aim', __dkg_agent)")


class HealthAction(ModuleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        return {**arguments, "_aim": {**ORIGIN, **arguments.get("_aim", {})}}

    @staticmethod
    def from_variables(module: str, templar: Templar, *, is_for_report: bool) -> dict[str, Any]:
        agent = module.rpartition(".")[2].removesuffix("_health")
        try:
            aim = templar.evaluate_expression(_AIM, local_variables={"__dkg_agent": agent})
            config = checked_config(aim["config"], f"{agent}-config.schema.json", f"{agent}_adapter")
            aim = {"state": aim["state"], "config": config}
        except (AnsibleError, DkgError) as error:  # health itself needs none of these variables
            aim = {"unreadable": f"The inventory's policy cannot be read. {error}"}
        return {"_aim": {**aim, "finds_installs": is_for_report}}
