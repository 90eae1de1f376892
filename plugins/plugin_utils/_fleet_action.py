"""An action that runs once on the controller, over the variables of many hosts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..module_utils._runtime.errors import DkgError

Hosts = Mapping[str, Mapping[str, Any]]


class FleetAction(ActionBase):  # type: ignore[misc]
    ARGUMENT_SPEC: ClassVar[dict[str, Any]]

    _requires_connection = False

    def work(self, options: dict[str, Any], hosts: Hosts) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result, variables = super().run(tmp, task_vars), task_vars or {}
        options = self.validate_argument_spec(self.ARGUMENT_SPEC)[1]
        hosts = {host: _variables_of(host, variables["hostvars"]) for host in variables["ansible_play_batch"]}
        try:
            return {**result, "changed": False, **self.work(options, hosts)}
        except DkgError as error:
            raise AnsibleActionFail(str(error)) from None


def _variables_of(host: str, hostvars: Any) -> Mapping[str, Any]:
    """Results are read as they were registered: templating them is slow, and warns of every deprecated key in them."""
    variables = dict(hostvars.raw_get(host))
    if "dkg_agents" in variables:
        variables["dkg_agents"] = hostvars[host]["dkg_agents"]
    return variables
