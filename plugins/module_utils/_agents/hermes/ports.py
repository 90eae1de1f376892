"""A port for each profile's API server: Hermes gives them all the same one, and a clone inherits its original's."""

from __future__ import annotations

import itertools
import os
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from ..._shared.disk import readable_part
from .env import EnvFile
from .layout import HermesLayout

DEFAULT_PORT = 8642
_SPREAD = 100
_FIRST_SHARED_PORT, _SHARED_BLOCKS = 20_000, 100  # all below the ports that the system hands out


def as_port(value: object) -> int | None:
    text = str(value).strip()
    return int(text) if text.isdecimal() and len(text) <= 5 and 0 < int(text) < 65536 else None


def port_of(url: str) -> int:
    return urlsplit(url).port or (443 if url.startswith("https:") else 80)


def is_direct(url: str) -> bool:
    """Behind TLS or a path there is a proxy, whose port is not the server's."""
    return url.startswith("http:") and not urlsplit(url).path


def is_true(value: str | None) -> bool:
    return (value or "").strip().lower() in ("1", "true", "yes", "on")


def of_other_profiles(layout: HermesLayout, is_served: Callable[[Path], bool]) -> dict[int, str]:
    """The ports of those whose API server is on, with the folder of each. One that a shared gateway serves has none."""
    ports = {}
    for home in layout.other_profiles():
        env = EnvFile.parse(readable_part(home / ".env")).values
        if (env.get("API_SERVER_KEY") or is_true(env.get("API_SERVER_ENABLED"))) and not is_served(home):
            ports[as_port(env.get("API_SERVER_PORT")) or DEFAULT_PORT] = str(home)
    return ports


def unused(layout: HermesLayout, taken: Mapping[int, str], shares_machine: bool) -> int:
    """Made from the name and the uid: check mode must predict it, and no account can see another's profiles."""
    base = _FIRST_SHARED_PORT + os.geteuid() % _SHARED_BLOCKS * (1 + _SPREAD) if shares_machine else DEFAULT_PORT
    if layout.profile is None and base not in taken:
        return base
    first = base + 1 + zlib.crc32((layout.profile or "").encode()) % _SPREAD
    return next(port for port in itertools.count(first) if port not in taken)
