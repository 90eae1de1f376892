"""Refuse a bad address here, so that a password in it never reaches the target's log."""

from __future__ import annotations

from typing import Any

from ..module_utils._prismer.client import DEFAULT_URL, checked_url
from ..plugin_utils._action import ModuleAction


class ActionModule(ModuleAction):
    @staticmethod
    def prepare(module: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return {**arguments, "url": checked_url(arguments.get("url", DEFAULT_URL))}
