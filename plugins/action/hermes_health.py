"""Send a YAML parser along with the call."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._health_action import HealthAction
from ..plugin_utils._payload import packed_pyyaml

_PYYAML = packed_pyyaml()


class ActionModule(HealthAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        return {**HealthAction.prepare(arguments), "_pyyaml": _PYYAML}
