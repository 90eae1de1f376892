"""A whole role in one task, because every task costs the controller a fork for each host, even if it is skipped."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ansible.errors import AnsibleActionFail, AnsibleConnectionFailure
from ansible.plugins.loader import action_loader

from ..module_utils._runtime.errors import DkgError
from ._action import ModuleAction, is_host_lost
from ._role import Call, Role

Result = dict[str, Any]


class RoleAction(ModuleAction):
    """The action of a module that has a role of its name. The role's task gives only `_role: true`."""

    _lost: Result | None = None

    def calls(self, role: Role) -> Iterable[Call]:
        """What the role runs for one account, in order."""
        return [Call(role.name, role.arguments())]

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Result:
        if not self._task.args.get("_role"):
            return super().run(tmp, task_vars)
        name = self._task.action.rpartition(".")[2]
        try:
            users: list[Any] = self.variables.users(name)
            # Every account's variables are checked before any account is touched.
            roles = [Role(name, self.variables_of(user), user) for user in users or [None]]
            plans = [(role, list(self.calls(role))) for role in roles]
        except DkgError as error:
            raise AnsibleActionFail(str(error)) from None
        runs = [run for role, calls in plans for run in self._run_for_account(role, calls, task_vars or {})]
        is_plain = not users and [module for module, _result in runs] == [name]
        return runs[0][1] if is_plain else _summary(runs, name)

    def _run_for_account(self, role: Role, calls: list[Call], task_vars: Result) -> Iterator[tuple[str, Result]]:
        """After a failure only the same module goes on, as with Hermes' other profiles."""
        failed: str | None = None
        result: Result = {}
        for module, arguments in calls:
            if failed not in (None, module):
                if module == role.name:  # what had to come first has failed, and is this account's result
                    yield module, result
                return
            result = self._lost or self._run_one(role, module, arguments, task_vars)
            if result.get("failed") or result.get("unreachable"):
                failed = module
                result = {"user": role.user, **result} if role.user else result
            yield module, result

    def _run_one(self, role: Role, module: str, arguments: dict[str, Any], task_vars: Result) -> Result:
        task = self._task.copy(exclude_tasks=True)
        defaults = {key: value for key, value in self._task.args.items() if key != "_role" and module == role.name}
        task.action, task.args = f"dkg.fleet.{module}", {**defaults, **arguments}
        action = action_loader.get(task.action, task, self._connection, self._play_context, self._loader, self._templar)
        try:
            if role.user is not None:
                task.args["user"] = role.user
                self.become(role.variables)
            try:
                result = action.run(task_vars=task_vars)
            finally:
                action.cleanup()
        except AnsibleConnectionFailure as error:
            result = {"changed": False, "unreachable": True, "msg": str(error)}
            self._lost = result if is_host_lost(error) else None
            return result
        except Exception as error:  # as in a loop, the other accounts still get their turn
            result = {"failed": True, "msg": str(error)}
        return {"changed": False, "failed": bool(result.get("rc")), **result}


def _summary(runs: list[tuple[str, Result]], role: str) -> Result:
    """As of a loop: `results` has those of the role's own module. Any other module's stand under its name."""
    summary: Result = {"changed": any(result["changed"] for _module, result in runs), "results": []}
    for module, result in runs:
        summary.setdefault("results" if module == role else module, []).append(result)
        result.pop("invocation", None)
        for key in ("warnings", "deprecations"):
            summary.setdefault(key, []).extend(result.pop(key, ()))
        summary.setdefault("diff", []).extend(result.get("diff", ()))
        if facts := result.get("ansible_facts"):  # the interpreter that Ansible discovered
            summary["ansible_facts"] = facts
    for outcome in ("unreachable", "failed"):
        if causes := [result for _module, result in runs if result.get(outcome)]:
            messages = (": ".join(filter(None, (one.get("user"), one.get("msg")))) for one in causes)
            summary.update({outcome: True, "msg": " ".join(dict.fromkeys(messages))})
    return {key: value for key, value in summary.items() if value != [] or key == "results"}
