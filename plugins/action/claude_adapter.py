"""Check each config, and send the release along with the call."""

from __future__ import annotations

from ..plugin_utils._adapter_action import AdapterAction


class ActionModule(AdapterAction):
    pass
