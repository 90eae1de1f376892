"""An action that runs once on the controller, over the variables of many hosts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..module_utils._shared.errors import DkgError
from ._from_text import as_type


class FleetAction(ActionBase):  # type: ignore[misc]
    ARGUMENT_SPEC: ClassVar[dict[str, Any]]

    _requires_connection = False

    def work(self, options: dict[str, Any], task_vars: Mapping[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        try:
            for name, value in self._task.args.items():
                self._task.args[name] = as_type(value, self.ARGUMENT_SPEC.get(name, {}).get("type"), name)
            options = self.validate_argument_spec(self.ARGUMENT_SPEC)[1]
            return {**result, "changed": False, **self.work(options, task_vars or {})}
        except DkgError as error:
            raise AnsibleActionFail(str(error)) from None
