"""Pack the prompt, so that it reaches neither the target's log nor Ansible's masking of the answer."""

from __future__ import annotations

import json
from typing import Any

from ..module_utils._setup.module import pack
from ..module_utils._shared.errors import DkgError
from ..plugin_utils._action import ModuleAction

# The bridge takes a body of up to a million bytes.
_LONGEST_PROMPT = 900_000


class ActionModule(ModuleAction):
    @staticmethod
    def prepare(module: str, arguments: dict[str, Any]) -> dict[str, Any]:
        text = arguments.get("text")
        if not isinstance(text, str) or not text.strip():
            raise DkgError("text must be a string that is not blank. Give the prompt to send.")
        if len(json.dumps(text, ensure_ascii=False).encode()) > _LONGEST_PROMPT:
            raise DkgError(f"text is longer than the limit of {_LONGEST_PROMPT:,} bytes. Send a shorter prompt.")
        return {**arguments, "text": pack(text)}
