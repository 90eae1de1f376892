"""Send a YAML parser along with the call."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._action import ModuleAction
from ..plugin_utils._payload import packed_pyyaml

_PYYAML = packed_pyyaml()


class ActionModule(ModuleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        return {**arguments, "_pyyaml": _PYYAML}
