"""What all modules share: their common options, and the way from an outcome to Ansible's result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .._runtime.errors import DkgError
from . import redaction
from .steps import Plan

if TYPE_CHECKING:
    from ansible.module_utils.basic import AnsibleModule

COMMON_OPTIONS = {"user": {"type": "str"}, "_host": {"type": "str"}}


@dataclass
class Outcome:
    result: dict[str, Any]
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None

    @classmethod
    def of_plan(cls, plan: Plan) -> Outcome:
        steps = [step.summary for step in plan.steps]
        result = {**plan.result, "changed": bool(steps), "steps": steps}
        if steps:
            diffs = [step.diff.for_ansible() for step in plan.steps if step.diff]
            result["diff"] = [{"prepared": "".join(f"{step}\n" for step in steps)}, *diffs]
        return cls(result, [*plan.problems, *plan.notes])


def run(module: AnsibleModule, work: Callable[[AnsibleModule], Outcome]) -> None:
    try:
        outcome = work(module)
    except DkgError as error:
        outcome = Outcome({"changed": bool(error.done), "steps": error.done} if error.done else {}, failure=str(error))
    except OSError as error:
        outcome = Outcome({}, failure=f"Cannot use {error.filename}: {error.strerror}. Remove the cause and run again.")
    # Ansible shows each wording of a warning once, and without its host.
    origin = "@".join(filter(None, (module.params["user"], module.params["_host"])))
    for warning in redaction.scrub(outcome.warnings):
        module.warn(f"{origin}: {warning}" if origin else warning)
    if not module._diff:  # AnsibleModule has no public name for diff mode
        outcome.result.pop("diff", None)
    result = redaction.scrub(outcome.result)
    if outcome.failure:
        module.fail_json(msg=redaction.scrub(outcome.failure), **result)
    module.exit_json(**result)
