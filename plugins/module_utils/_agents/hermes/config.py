"""What Hermes' dkg.json holds beyond the keys that every agent has."""

from __future__ import annotations

import ipaddress
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ..._engine.account import Account
from ..._install.policy import Policy
from ..._runtime.errors import DkgError
from ..._runtime.node.address import NodeAccess, is_node_url
from ..._runtime.text import as_object

UPSTREAM = "@origintrail-official/dkg-adapter-hermes"
PRIMARY, TOOLS_ONLY = "provider", "tools-only"
POLICY = Policy(
    UPSTREAM,
    (PRIMARY, TOOLS_ONLY),
    own_keys=("bridge", "publish_tool", "chat_owners"),
    defaults={"publish_tool": "direct"},
    mode_aliases={"primary": PRIMARY},
)

_ADDRESSES = ("gatewayUrl", "url", "healthUrl")


def wanted_config(
    given: Mapping[str, Any], on_host: Mapping[str, Any], node: NodeAccess, account: Account, bridge: Mapping[str, str]
) -> dict[str, Any]:
    config = POLICY.wanted(given, on_host, node, account)
    return {**config, "bridge": bridge, "publish_tool": given["publish_tool"]}


def addresses_in(config: Mapping[str, Any]) -> dict[str, str]:
    bridge = as_object(config.get("bridge"))
    return {key: bridge[key].rstrip("/") for key in _ADDRESSES if is_node_url(bridge.get(key))}


def wanted_bridge(given: Mapping[str, str], on_host: Mapping[str, str], gateway_url: str | None) -> dict[str, str]:
    """`gateway_url` is the address that was settled on, if chat goes through a gateway."""
    bridge = {key: url for key, url in {**on_host, **given, "gatewayUrl": gateway_url}.items() if url}
    if "url" in bridge and not is_loopback(bridge["url"]):
        raise DkgError("bridge_url must be a loopback address. For a remote or WSL2 Hermes, set gateway_url instead.")
    bases = [bridge[key] + "/" for key in ("url", "gatewayUrl") if key in bridge]
    health = bridge.get("healthUrl")
    if health and not ((health + "/").startswith(tuple(bases)) and ".." not in health.split("/")):
        if "healthUrl" in given:
            raise DkgError("bridge_health_url must belong to bridge_url or gateway_url: it has to start with one.")
        del bridge["healthUrl"]  # it belonged to an address that has been replaced
    return {"protocol": "hermes-channel" if "url" in bridge else "hermes-openai", **bridge}


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
