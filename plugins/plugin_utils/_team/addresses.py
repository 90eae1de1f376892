"""Where a node is reached, and whom it dials when it starts."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Sequence
from typing import TypeVar

from ...module_utils._team.links import listen_port

T = TypeVar("T")

# A node dials them one after the other before it answers, and waits for each that sleeps.
_DIALLED_AT_START = 3
_OWN_MACHINE_ONLY = re.compile(r"/ip4/(127|169\.254)\.|/ip6/(::1/|fe80:)")


def best_multiaddr(multiaddrs: Sequence[str], peer_id: str, host_name: str | None) -> str | None:
    """`host_name` is the operator's word for where the host is. Without it: direct, else relayed, else loopback."""
    if host_name and (port := listen_port(multiaddrs)):
        try:
            kind = f"ip{ipaddress.ip_address(host_name).version}"
        except ValueError:
            kind = "dns4"
        return f"/{kind}/{host_name}/tcp/{port}/p2p/{peer_id}"
    return min(multiaddrs, key=lambda one: (bool(_OWN_MACHINE_ONLY.match(one)), "p2p-circuit" in one), default=None)


def neighbours(team: Sequence[T], place: int) -> list[T]:
    """The curator, who is first, and those who joined just before. So a newcomer changes nothing for the others."""
    if place <= _DIALLED_AT_START:
        return [one for number, one in enumerate(team[: _DIALLED_AT_START + 1]) if number != place]
    return [team[0], *team[place - _DIALLED_AT_START + 1 : place]]
