"""Send the release and the inventory's policy along with the call."""

from __future__ import annotations

from ..plugin_utils._health_action import HealthAction


class ActionModule(HealthAction):
    pass
