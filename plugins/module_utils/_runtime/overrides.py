"""The variables by which Hermes' environment overrides its dkg.json, as it does for OriginTrail's own adapter."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .settings import Settings
from .tools.guards import ADMIN, PUBLISH, is_true

IMPORT_ROOTS = ("DKG_HERMES_IMPORT_ROOTS", "HERMES_DKG_IMPORT_ROOTS", "DKG_IMPORT_ROOTS")

_NAMES = {
    "daemon_url": ("DKG_DAEMON_URL",),
    "bridge_token": ("DKG_API_TOKEN", "DKG_AUTH_TOKEN"),
    "context_graph": ("DKG_CONTEXT_GRAPH",),
    "memory_assertion": ("DKG_MEMORY_ASSERTION",),
    "publish_tool": ("DKG_PUBLISH_TOOL",),
}


def overridden(settings: Settings, environment: Mapping[str, str]) -> Settings:
    def first_set(*names: str) -> str:
        return next(filter(None, (environment.get(name, "").strip() for name in names)), "")

    changes: dict[str, Any] = {key: value for key, names in _NAMES.items() if (value := first_set(*names))}
    if "daemon_url" in changes:
        changes["state"] = {**settings.state, "daemonUrl": changes["daemon_url"], "daemonUrlGuessed": False}
    if roots := first_set(*IMPORT_ROOTS):
        changes["import_roots"] = [root.strip() for root in roots.split(os.pathsep) if root.strip()]
    for guard in (PUBLISH, ADMIN):
        if switch := first_set(f"DKG_{guard.upper()}"):
            changes[guard] = is_true(switch)
    if changes.get("publish_tool", settings.publish_tool) == "disabled":
        changes[PUBLISH] = False
    return replace(settings, environment=environment, **changes)
