"""A whole role in one task, because every task costs the controller a fork for each host, even if it is skipped."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from ansible.errors import AnsibleActionFail, AnsibleConnectionFailure
from ansible.plugins.loader import action_loader

from ..module_utils._shared.errors import DkgError
from ..module_utils._shared.text import Json
from ._action import ModuleAction, is_host_lost
from ._variables import Variables


class Call(NamedTuple):
    module: str
    arguments: Json


class AccountCalls(NamedTuple):
    user: str | None  # None for the account that the task runs as
    variables: Variables
    calls: list[Call]  # in order; none is made after one that fails


class RoleAction(ModuleAction):
    """The action of a module that has a role of its name. The role's task gives only `_role: true`."""

    MODULE: ClassVar[str]  # whose results the role publishes
    _lost: Json | None = None

    def plan_calls(self) -> list[AccountCalls]:
        """Every account's variables are checked here, before any account is touched."""
        raise NotImplementedError

    def published(self, results: list[tuple[Call, Json]]) -> Json:
        """More keys for the task's result, from those of MODULE."""
        return {"results": [result for _call, result in results]}

    def run(self, tmp: str | None = None, task_vars: Json | None = None) -> Json:
        if not self._task.args.get("_role"):
            return super().run(tmp, task_vars)
        try:
            accounts = self.plan_calls()
        except DkgError as error:
            raise AnsibleActionFail(str(error)) from None
        runs = [run for account in accounts for run in self._run_for_account(account, task_vars or {})]
        return {**_summary(runs, self.MODULE), **self.published([run for run in runs if run[0].module == self.MODULE])}

    def _run_for_account(self, account: AccountCalls, task_vars: Json) -> Iterator[tuple[Call, Json]]:
        failure: Json | None = None
        for call in account.calls:
            if failure is None:
                result = self._lost or self._run_one(account, call, task_vars)
                if result.get("failed") or result.get("unreachable"):
                    failure = result = {"user": account.user, **result} if account.user else result
                yield call, result
            elif call.module == self.MODULE:  # what had to come first has failed, and is this account's result
                yield call, failure

    def _run_one(self, account: AccountCalls, call: Call, task_vars: Json) -> Json:
        task = self._task.copy(exclude_tasks=True)
        user = account.user or self._task.args.get("user")  # the second from module_defaults
        task.action, task.args = f"dkg.fleet.{call.module}", {**call.arguments, "user": user}
        action = action_loader.get(task.action, task, self._connection, self._play_context, self._loader, self._templar)
        try:
            if account.user is not None:
                self.become(account.variables)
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


def _summary(runs: list[tuple[Call, Json]], own_module: str) -> Json:
    """As of a loop. The results of any other module than the role's own stand under its name."""
    summary: Json = {"changed": any(result["changed"] for _call, result in runs)}
    for call, result in runs:
        if call.module != own_module:
            summary.setdefault(call.module, []).append(result)
        result.pop("invocation", None)
        for key in ("warnings", "deprecations"):
            summary.setdefault(key, []).extend(result.pop(key, ()))
        summary.setdefault("diff", []).extend(result.get("diff", ()))
        if facts := result.get("ansible_facts"):  # the interpreter that Ansible discovered
            summary["ansible_facts"] = facts
    for outcome in ("unreachable", "failed"):
        if causes := [result for _call, result in runs if result.get(outcome)]:
            messages = (": ".join(filter(None, (one.get("user"), one.get("msg")))) for one in causes)
            summary.update({outcome: True, "msg": " ".join(dict.fromkeys(messages))})
    return {key: value for key, value in summary.items() if value != []}
