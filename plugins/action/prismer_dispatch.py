"""Pack the prompt and the metadata, so that they reach neither the target's log nor Ansible's masking of the result."""

from __future__ import annotations

import json
from typing import Any

from ..module_utils._prismer.client import DEFAULT_URL, checked_url
from ..module_utils._setup.module import pack
from ..module_utils._shared.errors import DkgError
from ..plugin_utils._action import ModuleAction

# Servers take a body of up to 1 MiB, and may hang up on a longer one without saying why.
_LONGEST_TASK = 1_000_000


class ActionModule(ModuleAction):
    @staticmethod
    def prepare(module: str, arguments: dict[str, Any]) -> dict[str, Any]:
        url = checked_url(arguments.get("url", DEFAULT_URL))
        prompt, metadata = arguments.get("prompt"), arguments.get("metadata")
        if not str(arguments.get("task_id", "")).strip():
            raise DkgError("task_id must not be blank. Give the task an id of its own.")
        if not isinstance(prompt, str) or not prompt.strip():
            raise DkgError("prompt must be a string that is not blank. Give the task to send.")
        if metadata is not None and not isinstance(metadata, dict):
            raise DkgError("metadata must be a dictionary, such as {ticket: OPS-12}.")
        prompt, metadata = _as_json_values(prompt, metadata)
        return {**arguments, "url": url, "prompt": pack(prompt), "metadata": metadata and {"packed": pack(metadata)}}


def _as_json_values(*values: object) -> Any:
    try:
        # YAML reads an unquoted 2026-12-25 as a date.
        content = json.dumps(values, ensure_ascii=False, allow_nan=False, default=str).encode()
    except (TypeError, ValueError):
        raise DkgError("prompt or metadata holds something that JSON cannot carry. Give it as a string.") from None
    if len(content) > _LONGEST_TASK:
        raise DkgError(f"prompt and metadata are longer than the limit of {_LONGEST_TASK:,} bytes. Send less.")
    return json.loads(content)
