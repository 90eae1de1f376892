"""The controller's half of a module: prepare the arguments, then run the module once."""

from __future__ import annotations

import re
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..module_utils._runtime.errors import DkgError

# Ansible puts become_user into a shell command as it is.
_ACCOUNT_NAME = re.compile(r"\w[\w.@-]*")


class ModuleAction(ActionBase):  # type: ignore[misc]
    _supports_async = True

    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        return arguments

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        task_vars = task_vars or {}
        arguments = {name: value for name, value in self._task.args.items() if value is not None}
        try:
            _check_account_name(arguments.get("user"))
            arguments = {**self.prepare(arguments), "_host": task_vars.get("inventory_hostname")}
        except DkgError as error:
            raise AnsibleActionFail(str(error)) from None
        is_async = bool(self._task.async_val)
        try:
            return {**result, **self._execute_module(module_args=arguments, task_vars=task_vars, wrap_async=is_async)}
        finally:
            if not is_async:
                self._remove_tmp_path(self._connection._shell.tmpdir)


def _check_account_name(user: object) -> None:
    if user is not None and not (isinstance(user, str) and _ACCOUNT_NAME.fullmatch(user)):
        raise DkgError(f"{user!r} is not a plain account name. Give users as a list of names, such as [dev, ops].")
