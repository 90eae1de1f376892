"""The Mode B server's option. The server itself runs inside the gateway."""

from __future__ import annotations

import os
import socket
from collections.abc import Mapping
from typing import Any

from ..._shared.errors import DkgError
from ..._shared.system import system
from . import ports
from .api_server import WantedApiServer
from .profile import Profile


def wanted_settings(option: Mapping[str, Any], api_server: WantedApiServer) -> dict[str, Any] | None:
    """As the state holds them for the server. None if it is off."""
    if not option.get("enabled") or api_server.profile.shared:
        return None
    if not (api_server.url and api_server.is_local and ports.is_direct(api_server.url)):
        raise DkgError("mode_b needs the profile's own gateway on loopback. Give such a gateway_url, or disable it.")
    if ports.as_port(option["port"]) in (None, ports.port_of(api_server.url)):
        raise DkgError("mode_b.port must be from 1 to 65535, and not the gateway's own. Give another.")
    if needs_to_see_peers(option) and not api_server.profile.can_see_peers:
        raise DkgError(
            "This system does not show which account a connection comes from, so Mode B would give every local user "
            "the agent's terminal. Nothing was changed. On a single-user machine, set mode_b.allow_unverified_peers."
        )
    return {"port": option["port"], "allowUnverifiedPeers": option["allow_unverified_peers"]}


def obstacles(option: Mapping[str, Any], profile: Profile) -> list[str]:
    """No refusal, which would leave in .env what keeps the profile's bots offline."""
    if not (option.get("enabled") and profile.shared):
        return []
    return [
        f"Mode B was not installed: a shared gateway serves the profile {profile.layout.profile}, and starts only the "
        "default profile's hooks. Enable it for that one, by listing it first in hermes_adapter_profiles."
    ]


def needs_to_see_peers(option: Mapping[str, Any]) -> bool:
    return bool(option.get("enabled") and not option["allow_unverified_peers"])


def can_see_peers() -> bool:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return system.socket_owner(listener.getsockname(), ("0.0.0.0", 0)) == os.geteuid()
