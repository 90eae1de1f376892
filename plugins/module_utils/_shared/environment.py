"""What an agent's environment changes: it can close a guard and, in Hermes, say where the memory is."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from .config import Config
from .errors import DkgError
from .paths import is_under

PUBLISH = "allow_direct_publish"
ADMIN = "allow_context_graph_admin_tools"
SHARING, MESSAGING = "allow_sharing", "allow_messaging"
IMPORT = "import_roots"


# The environment can close a guard and never open one. Any word but a yes closes, so that a typo fails safe.
_YES = ("1", "true", "yes", "on")
_SWITCHES = {
    **{f"DKG_{guard.upper()}": (guard, _YES) for guard in (PUBLISH, ADMIN, SHARING, MESSAGING)},
    "DKG_PUBLISH_TOOL": (PUBLISH, (*_YES, "direct")),
}
_ROOT_VARIABLES = ("DKG_IMPORT_ROOTS", "DKG_HERMES_IMPORT_ROOTS", "HERMES_DKG_IMPORT_ROOTS")

_Config = TypeVar("_Config", bound="Config")
# As for OriginTrail's own Hermes adapter.
_OVERRIDES = {
    "daemon_url": ("DKG_DAEMON_URL",),
    "bridge_token": ("DKG_API_TOKEN", "DKG_AUTH_TOKEN"),
    "context_graph": ("DKG_CONTEXT_GRAPH",),
    "memory_assertion": ("DKG_MEMORY_ASSERTION",),
}


def overridden(settings: _Config, environment: Mapping[str, str]) -> _Config:
    def first_set(*names: str) -> str:
        return next(filter(None, (environment.get(name, "").strip() for name in names)), "")

    changes: dict[str, Any] = {key: value for key, names in _OVERRIDES.items() if (value := first_set(*names))}
    if "daemon_url" in changes:
        changes["state"] = {**settings.state, "daemonUrl": changes["daemon_url"], "daemonUrlGuessed": False}
    return settings.replace(environment=environment, **changes)


def closed_by_environment(settings: Config) -> list[str]:
    return [guard for _variable, guard, is_yes in switches_in(settings) if not is_yes]


def ignored_variables(settings: Config) -> Iterator[tuple[str, str]]:
    """Each variable that asks for more than dkg.json allows, and its guard."""
    for variable, guard, is_yes in switches_in(settings):
        if is_yes and not getattr(settings, guard):
            yield variable, guard
    for variable, roots in narrowed_roots(settings):
        if not all(is_under_roots(resolved(root), settings.import_roots) for root in roots):
            yield variable, IMPORT


def switches_in(settings: Config) -> Iterator[tuple[str, str, bool]]:
    """Each variable that is set, its guard, and whether it says yes."""
    for variable, (guard, yes) in _SWITCHES.items():
        if word := settings.environment.get(variable, "").strip().lower():
            yield variable, guard, word in yes


def narrowed_roots(settings: Config) -> Iterator[tuple[str, list[str]]]:
    for variable in _ROOT_VARIABLES:
        if value := settings.environment.get(variable, "").strip():
            yield variable, [root.strip() for root in value.split(os.pathsep) if root.strip()]


def resolved(path: str) -> Path:
    if "\0" in path:
        raise DkgError(f"{path!r} is not a path.")
    return Path(os.path.realpath(os.path.expanduser(path)))


def is_under_roots(path: Path, roots: list[str]) -> bool:
    # A relative root would move with the agent's working directory.
    absolute = (root for root in map(str, roots) if os.path.isabs(os.path.expanduser(root)))
    return is_under(path, map(resolved, absolute))
