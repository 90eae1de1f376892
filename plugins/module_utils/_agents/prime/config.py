"""What Prime Agent's dkg.json holds beyond the keys that every agent has: the token, for the bridge."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._engine.account import Account
from ..._install.policy import Policy
from ..._runtime.node.address import NodeAccess

MEMORY_MODES = ("hooks", "tools-only")
POLICY = Policy("@origintrail-official/dkg-adapter-prime-agent", MEMORY_MODES)


def wanted_config(
    given: Mapping[str, Any], on_host: Mapping[str, Any], node: NodeAccess, account: Account
) -> dict[str, Any]:
    token = {"bridge_token": node.token.value} if node.token else {}
    return {**POLICY.wanted(given, on_host, node, account), **token}
