"""The controller's half of a module: prepare the arguments, then run the module once."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from typing import Any

from ansible.errors import AnsibleActionFail, AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._shared.errors import DkgError
from ..module_utils._shared.text import Json
from ._connection import become, keep_alive
from ._known_variables import typo_warnings
from ._payload import COLLECTION_ROOT, PAYLOAD
from ._variables import Variables

_NEED_MEMORY = ("dkg_memory_archive", "prime_history", "prime_transcripts_info", "dkg_context_graph")
# Ansible puts become_user into a shell command as it is.
_ACCOUNT_NAME = re.compile(r"\w[\w.@-]*")


class ModuleAction(ActionBase):  # type: ignore[misc]
    _supports_async = True

    @staticmethod
    def prepare(module: str, arguments: Json) -> Json:
        """`module` is the short name."""
        return {**arguments, "_payload": PAYLOAD} if module in _NEED_MEMORY else arguments

    @staticmethod
    def with_variables(module: str, arguments: Json, variables: Variables, *, is_for_report: bool) -> Json:
        """With the arguments that come from the host's variables, whatever the task says."""
        return arguments

    @cached_property
    def variables(self) -> Variables:
        return Variables(self._templar, self._loader)

    def variables_of(self, user: str | None) -> Variables:
        """None is the account that the task runs as."""
        _check_account_name(user)
        return self.variables if user is None else self.variables.as_account(user)

    def become(self, variables: Variables) -> None:
        become(self._connection, variables, self._task, self._play_context)

    def call(self) -> tuple[str, dict[str, Any], type[ModuleAction]]:
        """The module to run, its arguments, and the class that prepares them."""
        return self._task.action, self._task.args, type(self)

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        task_vars = task_vars or {}
        for warning in typo_warnings(task_vars):
            Display().warning(warning)
        module, given, action = self.call()
        name, arguments = module.rpartition(".")[2], without_nulls(given)
        try:
            _check_account_name(arguments.get("user"))
            arguments = action.with_variables(
                name, arguments, self.variables, is_for_report=module != self._task.action
            )
            arguments = {**action.prepare(name, arguments), "_host": task_vars.get("inventory_hostname")}
        except DkgError as error:
            raise AnsibleActionFail(str(error)) from None
        keep_alive(self._connection)
        is_async = bool(self._task.async_val)
        return {**result, **self._execute_module(module, arguments, task_vars=task_vars, wrap_async=is_async)}


def without_nulls(arguments: Mapping[str, Any]) -> Json:
    return {name: value for name, value in arguments.items() if value is not None}


def action_of(module: str) -> type[ModuleAction]:
    has_its_own = (COLLECTION_ROOT / "plugins" / "action" / f"{module}.py").exists()
    return import_module(f"..action.{module}", __package__).ActionModule if has_its_own else ModuleAction


def is_host_lost(error: AnsibleConnectionFailure) -> bool:
    return "privilege escalation" not in str(error)  # that may be one account's trouble


def _check_account_name(user: object) -> None:
    if user is not None and not (isinstance(user, str) and _ACCOUNT_NAME.fullmatch(user)):
        raise DkgError(f"{user!r} is not a plain account name. Give users as a list of names, such as [dev, ops].")
