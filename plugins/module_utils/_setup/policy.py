"""What setup writes into dkg.json: the operator's values, completed from the machine."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .._shared.address import NodeAccess
from .._shared.config import DEFAULT, KEPT, SETTINGS, Setting, default_sharing, understood
from .._shared.ownership import MANAGED_BY
from .._shared.text import Json
from .account import Account
from .engine import Diff
from .file_steps import same_json
from .migrations import FORMER_DEFAULTS

_SECRET = "bridge_token"
_URL_CREDENTIALS = re.compile(r"(?<=://).*@|(?<=[?#]).*")
_SWITCHES = ("allow_direct_publish", "allow_context_graph_admin_tools")
KEPT_IF_UNSET = [key for key, setting in SETTINGS.items() if setting.if_unset == KEPT]


@dataclass(frozen=True)
class Policy:
    settings: Mapping[str, Setting]  # the keys of one agent's dkg.json
    upstream: str = ""  # the managedBy of a file that is taken over

    @cached_property
    def recorded_keys(self) -> list[str]:
        return ["managedBy", *(key for key in self.settings if key != _SECRET)]

    @cached_property
    def keys(self) -> list[str]:
        """Any other key is the developer's. publish_guard is upstream's form of the guards."""
        return [*self.recorded_keys, _SECRET, "publish_guard"]

    def wanted(self, given: Mapping[str, Any], on_host: Mapping[str, Any], node: NodeAccess, account: Account) -> Json:
        """Less the token. A name or the mode that is left unset keeps the value on the host. A guard never does."""
        config: Json = {"managedBy": MANAGED_BY, "daemon_url": node.url, "dkg_home": str(node.dkg_home)}
        for key, setting in self.settings.items():
            if setting.if_unset == KEPT:
                config[key] = given.get(key) or (on_host[key] if self.is_usable(key, on_host) else setting.default)
            elif setting.if_unset == DEFAULT:
                config[key] = _default_of(key, given) if given.get(key) is None else given[key]
        config["import_roots"] = [str(account.expand(root, "An import root")) for root in config["import_roots"]]
        config["exclude_paths"] = [_portable(path, account) for path in config["exclude_paths"]]
        return {**config, **{key: value for key, value in on_host.items() if key not in self.keys}}

    def recorded(self, config: Mapping[str, Any]) -> Json:
        return {key: config[key] for key in self.recorded_keys if key in config}

    def diff(self, path: Path, before: Mapping[str, Any] | None, after: Mapping[str, Any]) -> Diff:
        """Of the token, only that it changed. Other people's keys may be secrets, and are left out.

        So is a key that comes or goes at its default value.
        """
        before = before or {}

        def is_shown(key: str) -> bool:
            is_default = key in self.settings and same_json({**before, **after}.get(key), self.settings[key].default)
            return (key in before and key in after) or not is_default

        keys = list(filter(is_shown, self.keys))
        old, new = ({key: shown(key, side[key]) for key in keys if key in side} for side in (before, after))
        if _SECRET in old and _SECRET in new and before[_SECRET] != after[_SECRET]:
            new[_SECRET] = "(hidden, changed)"
        return Diff(str(path), old, new)

    def mended(self, config: Mapping[str, Any], installed: Mapping[str, Any]) -> Json:
        """With what was installed in place of a name or a mode that an edit on the host has spoilt."""

        def is_valid(key: str) -> bool:
            pattern = self.settings[key].kind.schema.get("pattern", ".*")
            return self.is_usable(key, config) and re.fullmatch(pattern, config[key]) is not None

        spoilt = (key for key in KEPT_IF_UNSET if key in installed and not is_valid(key))
        return {**config, **{key: installed[key] for key in spoilt}}

    def is_usable(self, key: str, config: Mapping[str, Any]) -> bool:
        value = config.get(key)
        return isinstance(value, str) and bool(value) and value in self.settings[key].kind.schema.get("enum", [value])


def opening_warnings(role: str, given: Mapping[str, Any], on_host: Mapping[str, Any]) -> Iterator[str]:
    """Of each limit that a run lifts only because its key is unset."""
    in_force = understood(on_host)
    for key, setting in SETTINGS.items():
        # Sharing that only followed the host's teams was nobody's choice, so a new team opens it without a warning.
        was_chosen = on_host.get(key) is not None and on_host[key] != _default_of(key, in_force)
        is_unset = setting.if_unset == DEFAULT and given.get(key) is None
        if is_unset and was_chosen and is_opened(key, on_host[key], _default_of(key, given)):
            yield f"{key} was closed on this host, and this run opens it. Set {role}_{key} to keep it closed."


def closing_warnings(role: str, closed: Mapping[str, Any]) -> Iterator[str]:
    if closed:
        lines = ", ".join(f"{role}_{key}: {str(value).lower()}" for key, value in closed.items())
        yield f"This run closes what was open on this host: {', '.join(closed)}. To keep any open, set {lines}."


def open_switches(given: Mapping[str, Any], before: Mapping[str, Any]) -> Json:
    """Those that an earlier release or upstream wrote as open, and that the operator has not opened."""
    return {key: True for key in _SWITCHES if before.get(key) is True and not given.get(key)}


def open_by_default(given: Mapping[str, Any], before: Mapping[str, Any]) -> Json:
    """The keys that earlier code took for open because they are missing, with the values that they then had."""
    return {key: value for key, value in FORMER_DEFAULTS.items() if given.get(key) is None and key not in before}


def is_opened(key: str, before: Any, after: Any) -> bool:
    """Whether this change of a key's value allows what was not allowed."""
    if isinstance(before, list) and isinstance(after, list):
        narrow, wide = (after, before) if key == "exclude_paths" else (before, after)
        return any(item not in narrow for item in wide)
    if key == "retention_days":
        return isinstance(before, int) and (not isinstance(after, int) or after > before)
    if key == "recall_from":
        return after == "all" or (before, after) == ("profile", "project")
    is_guard = key in SETTINGS and isinstance(SETTINGS[key].default, (bool, list))
    return is_guard and bool(after) and (not before or after is True)


def shown(key: str, value: Any) -> Any:
    if key == _SECRET:
        return "(hidden)"
    return _URL_CREDENTIALS.sub("(hidden)", value) if key.endswith("_url") and isinstance(value, str) else value


def _default_of(key: str, config: Mapping[str, Any]) -> Any:
    return default_sharing(config) if key == "allow_sharing" else SETTINGS[key].default


def _portable(folder: str, account: Account) -> str:
    """With ~/ for the home, so that a folder stays excluded when the home is moved."""
    path = account.expand(folder, "An excluded path")
    return f"~/{path.relative_to(account.home)}" if path.is_relative_to(account.home) else str(path)
