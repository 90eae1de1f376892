"""dkg.json: the operator's policy, completed from the machine."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._account import Account
from .._node_access import NodeAccess
from .._ownership import MANAGED_BY

UPSTREAM = "@origintrail-official/dkg-adapter-prime-agent"
MEMORY_MODES = ("hooks", "tools-only")

# Left unset, these keep the value on the host.
_KEPT = {"context_graph": "agent-context", "memory_assertion": "memory", "memory_mode": "hooks"}
# Left unset, these are closed.
GUARDS: dict[str, Any] = {"allow_direct_publish": False, "allow_context_graph_admin_tools": False, "import_roots": []}

POLICY_KEYS = ("managedBy", "daemon_url", "dkg_home", *_KEPT, *GUARDS)
KEYS = (*POLICY_KEYS, "bridge_token", "publish_guard")  # the last is upstream's form of the guards


def wanted_config(
    given: Mapping[str, Any], on_host: Mapping[str, Any], node: NodeAccess, account: Account
) -> dict[str, Any]:
    config: dict[str, Any] = {"managedBy": MANAGED_BY, "daemon_url": node.url, "dkg_home": str(node.dkg_home)}
    if node.token:
        config["bridge_token"] = node.token.value
    for key, default in _KEPT.items():
        config[key] = given.get(key) or (on_host[key] if _is_usable(key, on_host.get(key)) else default)
    for key, closed in GUARDS.items():
        config[key] = given.get(key) or closed
    config["import_roots"] = [str(account.expand(root, "An import root")) for root in config["import_roots"]]
    return {**config, **{key: value for key, value in on_host.items() if key not in KEYS}}


def policy_of(config: Mapping[str, Any]) -> dict[str, Any]:
    return {key: config.get(key, GUARDS.get(key)) for key in POLICY_KEYS}


def _is_usable(key: str, value: object) -> bool:
    return value in MEMORY_MODES if key == "memory_mode" else isinstance(value, str) and bool(value)
