"""What all modules share: their common options, and the way from an outcome to Ansible's result."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .._shared.errors import DkgError
from . import redaction
from .importing import speed_up_imports

if TYPE_CHECKING:
    from ansible.module_utils.basic import AnsibleModule

    from .engine import Plan

speed_up_imports()  # here, since every module imports this early

COMMON_OPTIONS = {"user": {"type": "str"}, "_host": {"type": "str"}}
PAYLOAD_OPTION = {"_payload": {"type": "str", "no_log": True}}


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
            shown = [step for step in plan.steps if not step.is_routine] or plan.steps
            summary = "".join(f"{step.summary}\n" for step in shown)
            result["diff"] = [{"prepared": summary}, *(step.diff.for_ansible() for step in shown if step.diff)]
        return cls(result, [*plan.problems, *plan.notes])

    @classmethod
    def of_lacking_agent(cls, user: str) -> Outcome:
        empty: dict[str, Any] = {key: [] for key in ("steps", "checks", "skipped_checks", "flags", "installed_in")}
        return cls({"changed": False, "status": "absent", "agent_found": False, "user": user, **empty})

    @classmethod
    def of_error(cls, error: DkgError | OSError) -> Outcome:
        if isinstance(error, OSError):
            return cls({}, failure=f"Cannot use {error.filename}: {error.strerror}. Remove the cause and run again.")
        return cls({"changed": bool(error.done), "steps": error.done} if error.done else {}, failure=str(error))


def run(module: AnsibleModule, work: Callable[[AnsibleModule], Outcome]) -> None:
    try:
        outcome = work(module)
    except (DkgError, OSError) as error:
        outcome = Outcome.of_error(error)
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


def pack(value: Any) -> str:
    """For a value that travels from an action plugin to its module as one opaque `no_log` string.

    Ansible logs ordinary options on the target, and stars a `no_log` value out of every result. A packed value is never
    logged, and cannot occur in a result by chance as a short prompt would.
    """
    return base64.b64encode(zlib.compress(json.dumps(value).encode())).decode()


def unpack(packed: str | None) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(packed))) if packed else None
