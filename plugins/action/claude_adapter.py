"""Check the config, and send the command along with the call."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._config import adapter_arguments
from ..plugin_utils._payload import packed_payload
from ..plugin_utils._role_action import RoleAction

_PAYLOAD = packed_payload()


class ActionModule(RoleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        return adapter_arguments("claude", arguments, _PAYLOAD)
