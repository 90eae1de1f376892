"""The variables by which Hermes' environment overrides its dkg.json, as it does for OriginTrail's own adapter.

No guard is among them: tools/guards.py reads the environment itself, and only to close one.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .settings import Settings

_NAMES = {
    "daemon_url": ("DKG_DAEMON_URL",),
    "bridge_token": ("DKG_API_TOKEN", "DKG_AUTH_TOKEN"),
    "context_graph": ("DKG_CONTEXT_GRAPH",),
    "memory_assertion": ("DKG_MEMORY_ASSERTION",),
}


def overridden(settings: Settings, environment: Mapping[str, str]) -> Settings:
    def first_set(*names: str) -> str:
        return next(filter(None, (environment.get(name, "").strip() for name in names)), "")

    changes: dict[str, Any] = {key: value for key, names in _NAMES.items() if (value := first_set(*names))}
    if "daemon_url" in changes:
        changes["state"] = {**settings.state, "daemonUrl": changes["daemon_url"], "daemonUrlGuessed": False}
    return replace(settings, environment=environment, **changes)
