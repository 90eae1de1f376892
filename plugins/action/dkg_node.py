"""Refuse a bad faucet address here, so that a password in it never reaches the target's log."""

from __future__ import annotations

from typing import Any

from ..module_utils._runtime.errors import DkgError
from ..module_utils._runtime.node.address import is_node_url
from ..plugin_utils._action import ModuleAction


class ActionModule(ModuleAction):
    @staticmethod
    def prepare(arguments: dict[str, Any]) -> dict[str, Any]:
        if "faucet_url" in arguments and not is_node_url(arguments["faucet_url"]):
            raise DkgError("faucet_url is not a usable address. Give an HTTP(S) one with no credentials or query.")
        return arguments
