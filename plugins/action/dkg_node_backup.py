"""Run the module once, or twice where keys have to travel."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleActionFail

from ..module_utils._shared.errors import DkgError
from ..plugin_utils._action import ModuleAction
from ..plugin_utils._node_backup import Result, Task


class ActionModule(ModuleAction):
    _supports_async = False
    _for_host: dict[str, Any]

    def call(self) -> tuple[str, dict[str, Any], type[ModuleAction]]:
        return self._task.action, self._for_host, ModuleAction

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Result:
        def on_host(arguments: dict[str, Any]) -> Result:
            self._for_host = arguments
            return ModuleAction.run(self, tmp, task_vars)

        try:
            return Task(self._task.args, on_host, self._open_key, check_mode=self._task.check_mode).run()
        except DkgError as error:
            raise AnsibleActionFail(str(error)) from None
        finally:
            self._loader.cleanup_all_tmp_files()

    def _open_key(self, path: str) -> str:
        """A file in a vault is decrypted to a temporary one."""
        return str(self._loader.get_real_file(path))
