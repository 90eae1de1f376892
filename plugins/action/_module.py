"""Run the module that the task names. meta/runtime.yml also routes here each module that has nothing to prepare."""

from __future__ import annotations

from typing import Any, ClassVar

from ansible.errors import AnsibleActionFail, AnsibleConnectionFailure

from ..module_utils._shared.errors import DkgError
from ..plugin_utils._action import ModuleAction, action_of, is_host_lost

# Imported once, before Ansible forks for each host.
_ACTIONS = {f"dkg.fleet.{name}": action_of(name) for name in ("dkg_health", "_installs")}
# A loop's items share one fork, so this is how its later items learn that the host is gone.
_LOST: dict[str, str] = {}


class ActionModule(ModuleAction):
    ARGUMENT_SPEC: ClassVar[dict[str, Any]] = {
        "name": {"type": "str", "required": True},
        "arguments": {"type": "dict", "required": True},
        "listed_user": {"type": "str"},
    }

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        """Wait for a host that is gone only once, however many agents and accounts it has."""
        if self._task.action != "dkg.fleet._module":
            return super().run(tmp, task_vars)
        host = (task_vars or {})["inventory_hostname"]
        if host in _LOST:
            return {"unreachable": True, "msg": _LOST[host]}
        try:
            if user := self._task.args.get("listed_user"):
                self.variables = self.variables_of(user)
                self.become(self.variables)
            return super().run(tmp, task_vars)
        except DkgError as error:
            raise AnsibleActionFail(str(error)) from None
        except AnsibleConnectionFailure as error:
            if is_host_lost(error):
                _LOST[host] = str(error)
            raise
        except Exception:
            raise
        except BaseException:  # the task's timeout, whose class is private
            _LOST[host] = f"The host did not answer within {self._task.timeout} seconds."
            self._connection.reset()  # or the next run would wait on the same dead connection
            raise

    def call(self) -> tuple[str, dict[str, Any], type[ModuleAction]]:
        if self._task.action != "dkg.fleet._module":
            return super().call()
        options = self.validate_argument_spec(self.ARGUMENT_SPEC)[1]
        return (
            options["name"],
            options["arguments"],
            _ACTIONS.get(options["name"]) or action_of(options["name"].rpartition(".")[2]),
        )
