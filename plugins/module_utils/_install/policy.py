"""dkg.json: the operator's policy, completed from the machine."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._engine.account import Account
from .._engine.file_steps import same_json
from .._engine.steps import Diff
from .._runtime.node.address import NodeAccess
from .._runtime.ownership import MANAGED_BY
from .._runtime.settings import default_limits, understood

if TYPE_CHECKING:
    from .adapter_files import AdapterFiles
    from .receipt import Origin

_SECRET = "bridge_token"
_URL_CREDENTIALS = re.compile(r"(?<=://).*@|(?<=[?#]).*")
_NAMES = {"context_graph": "agent-context", "memory_assertion": "memory"}
# As in the schemas, which hold the operator's values to them. These are for values that were typed on the host.
NAME_PATTERNS = {
    "context_graph": r"^[A-Za-z0-9_:/.@-]{1,256}$",
    "memory_assertion": r'^[^\s/<>"{}|^`\\]{1,256}$',
}
KEPT_IF_UNSET = (*_NAMES, "memory_mode")
_SWITCHES = ("allow_direct_publish", "allow_context_graph_admin_tools")
CLOSED_GUARDS: dict[str, Any] = {**dict.fromkeys(_SWITCHES, False), "import_roots": []}
# Any other value is stricter.
OPEN_LIMITS: dict[str, Any] = {"store_turns": True, "exclude_paths": [], "retention_days": None}
# What a missing key means to releases up to 1.1.0. Their code runs on until the agent restarts, so dkg.json always
# holds these keys.
FORMER_DEFAULTS: dict[str, Any] = {"recall_from": "all", "allow_sharing": True, "allow_messaging": True}
# A dkg.json may lack these. A key is not written while it has the value that stands here.
OPTIONAL_KEYS: dict[str, Any] = {**OPEN_LIMITS, **dict.fromkeys(FORMER_DEFAULTS), "team_graphs": [], "chat_owners": []}
LIMIT_OPTIONS = {
    "store_turns": {"type": "bool"},
    "exclude_paths": {"type": "list", "elements": "str"},
    "recall_from": {"type": "str", "choices": ["all", "project", "profile"]},
    "retention_days": {"type": "int"},
    "allow_sharing": {"type": "raw"},
    "allow_messaging": {"type": "bool"},
    "team_graphs": {"type": "list", "elements": "str"},
}


@dataclass(frozen=True)
class Policy:
    """What one agent's dkg.json holds beyond the keys that all have."""

    upstream: str  # the managedBy of a file that is taken over
    memory_modes: Sequence[str]  # the first is the default
    own_keys: Sequence[str] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)  # of own_keys, as its module has them
    mode_aliases: Mapping[str, str] = field(default_factory=dict)

    @property
    def recorded_keys(self) -> list[str]:
        common = ["managedBy", "daemon_url", "dkg_home", *_NAMES, "memory_mode", *CLOSED_GUARDS, *OPEN_LIMITS]
        return [*common, *FORMER_DEFAULTS, "team_graphs", *self.own_keys]

    @property
    def keys(self) -> list[str]:
        """Any other key is the developer's. publish_guard is upstream's form of the guards."""
        return [*self.recorded_keys, "bridge_token", "publish_guard"]

    def wanted(
        self, given: Mapping[str, Any], on_host: Mapping[str, Any], node: NodeAccess, account: Account
    ) -> dict[str, Any]:
        """A name or the mode that is left unset keeps the value on the host. A guard never does."""
        config: dict[str, Any] = {"managedBy": MANAGED_BY, "daemon_url": node.url, "dkg_home": str(node.dkg_home)}
        for key, default in {**_NAMES, "memory_mode": self.memory_modes[0]}.items():
            config[key] = given.get(key) or (on_host[key] if self.is_usable(key, on_host.get(key)) else default)
        config["memory_mode"] = self.mode_aliases.get(config["memory_mode"], config["memory_mode"])
        for key, closed in CLOSED_GUARDS.items():
            config[key] = given.get(key) or closed
        config["import_roots"] = [str(account.expand(root, "An import root")) for root in config["import_roots"]]
        config.update(default_limits(given))
        config.update({key: given[key] for key in OPTIONAL_KEYS if _is_chosen(key, given)})
        if "exclude_paths" in config:
            config["exclude_paths"] = [_portable(path, account) for path in config["exclude_paths"]]
        return {**config, **{key: value for key, value in on_host.items() if key not in self.keys}}

    def recorded(self, config: Mapping[str, Any]) -> dict[str, Any]:
        keys = (key for key in self.recorded_keys if key not in OPTIONAL_KEYS or _is_chosen(key, config))
        return {key: config.get(key, CLOSED_GUARDS.get(key)) for key in keys}

    def diff(self, path: Path, before: Mapping[str, Any] | None, after: Mapping[str, Any]) -> Diff:
        """Of the token, only that it changed. Other people's keys may be secrets, and are left out."""
        before = before or {}
        old, new = ({key: shown(key, side[key]) for key in self.keys if key in side} for side in (before, after))
        if _SECRET in old and _SECRET in new and before[_SECRET] != after[_SECRET]:
            new[_SECRET] = "(hidden, changed)"
        return Diff(str(path), old, new)

    def mended(self, config: Mapping[str, Any], installed: Mapping[str, Any]) -> dict[str, Any]:
        """With what was installed in place of a name or a mode that an edit on the host has spoilt."""

        def is_valid(key: str) -> bool:
            pattern = NAME_PATTERNS.get(key, ".*")
            return self.is_usable(key, config.get(key)) and re.fullmatch(pattern, config[key]) is not None

        spoilt = (key for key in KEPT_IF_UNSET if key in installed and not is_valid(key))
        return {**config, **{key: installed[key] for key in spoilt}}

    def is_usable(self, key: str, value: object) -> bool:
        return value in self.memory_modes if key == "memory_mode" else isinstance(value, str) and bool(value)


def policy_notes(given: Mapping[str, Any], installed: AdapterFiles, origin: Origin) -> Iterator[str]:
    """Warnings of what a run opens, and of what an upgrade or a takeover closes, only because a key is unset."""
    role, on_host, receipt = installed.layout.connection.role, installed.config_in_force, installed.receipt
    for key in _reopened(given, on_host):
        yield f"{key} was closed on this host, and this run opens it. Set {role}_{key} to keep it closed."
    is_upgrade = receipt.origin.build != origin.build if receipt else bool(on_host)
    if is_upgrade and (closed := _closed(given, receipt.config if receipt else on_host)):
        lines = ", ".join(f"{role}_{key}: {str(value).lower()}" for key, value in closed.items())
        yield f"This run closes what was open on this host: {', '.join(closed)}. To keep any open, set {lines}."


def is_opened(key: str, before: Any, after: Any) -> bool:
    """Whether this change of a key's value allows what was not allowed."""
    if isinstance(before, list) and isinstance(after, list):
        narrow, wide = (after, before) if key == "exclude_paths" else (before, after)
        return any(item not in narrow for item in wide)
    if key == "retention_days":
        return isinstance(before, int) and (not isinstance(after, int) or after > before)
    if key == "recall_from":
        return after == "all" or (before, after) == ("profile", "project")
    return key in (*CLOSED_GUARDS, *OPTIONAL_KEYS) and bool(after) and (not before or after is True)


def shown(key: str, value: Any) -> Any:
    if key == _SECRET:
        return "(hidden)"
    return _URL_CREDENTIALS.sub("(hidden)", value) if key.endswith("_url") and isinstance(value, str) else value


def _reopened(given: Mapping[str, Any], on_host: Mapping[str, Any]) -> Iterator[str]:
    # Sharing that only followed the host's teams was nobody's choice, so a new team opens it without a warning.
    followed = default_limits(understood(on_host))
    for key, default in {**OPEN_LIMITS, **default_limits(given)}.items():
        was_chosen = _is_chosen(key, on_host) and on_host[key] != followed.get(key)
        if given.get(key) is None and was_chosen and is_opened(key, on_host[key], default):
            yield key


def _closed(given: Mapping[str, Any], before: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that were at an open default and now get a closed one, with the values that they had."""
    limits = {key: value for key, value in FORMER_DEFAULTS.items() if given.get(key) is None and key not in before}
    return {**{key: True for key in _SWITCHES if before.get(key) is True and not given.get(key)}, **limits}


def _is_chosen(key: str, config: Mapping[str, Any]) -> bool:
    return config.get(key) is not None and not same_json(config[key], OPTIONAL_KEYS[key])


def _portable(folder: str, account: Account) -> str:
    """With ~/ for the home, so that a folder stays excluded when the home is moved."""
    path = account.expand(folder, "An excluded path")
    return f"~/{path.relative_to(account.home)}" if path.is_relative_to(account.home) else str(path)
