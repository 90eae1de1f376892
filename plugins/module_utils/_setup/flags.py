"""Beside its status, health gives the versions and the policy in force, and flags where they are not as wanted."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .._shared.config import Config
from .._shared.environment import closed_by_environment, ignored_variables, overridden
from .._shared.errors import DkgError
from .._shared.paths import AccountPaths
from . import knowledge
from .file_steps import same_json
from .installed import Installed
from .policy import KEPT_IF_UNSET, open_by_default, shown
from .release import Release

NO_VERSIONS = {"collection": None, "agent": None, "node": None}
FLAG_REASONS = {"paused": "The developer has paused the storing of turns."}

# An unset address is found anew by each run, and a wrong one fails a check.
_PLACES = ("daemon_url", "dkg_home")


@dataclass(frozen=True)
class Install:
    files: Installed
    agent_version: str | None = None
    node_version: str | None = None
    variables: Mapping[str, str] = field(default_factory=dict)  # of the agent's .env, if they override dkg.json

    @property
    def versions(self) -> dict[str, str | None]:
        receipt = self.files.receipt
        return {
            "collection": receipt.version if receipt else None,
            "agent": self.agent_version,
            "node": self.node_version,
        }

    @property
    def policy(self) -> dict[str, Any]:
        return {key: shown(key, value) for key, value in {**self._stored, **self._overrides}.items()}

    @property
    def ignored_variables(self) -> dict[str, str]:
        """Those that try to open a guard, and which."""
        return dict(ignored_variables(overridden(self._settings, self.variables))) if self._settings else {}

    def outdated_knowledge(self, expected: Mapping[str, Any]) -> str | None:
        account = AccountPaths(self.files.layout.account.home)
        if "knowledge" in expected and knowledge.is_behind(account, expected["knowledge"]):
            return "The organisation's knowledge in memory is not that of dkg_knowledge."
        return expected.get("unreadable_knowledge")

    def outdated(self, release: Release) -> str | None:
        receipt = self.files.receipt
        if receipt is None or (receipt.version, receipt.release) == (release.version, release.digest):
            return None
        return outdated_reason(receipt.version, release.version)

    def noncompliant(self, expected: Mapping[str, Any]) -> str | None:
        if "config" not in expected:
            return expected.get("unreadable")
        try:
            return " ".join(self._differences(expected["config"])) or None
        except DkgError as error:
            return f"The inventory's policy cannot be applied here. {error}"

    def _differences(self, given: Mapping[str, Any]) -> Iterator[str]:
        files = self.files
        node = files.wanted_node(given) if any(key in given for key in _PLACES) else files.node()
        wanted = {**given, **files.layout.policy.wanted(given, self._stored, node, files.layout.account)}
        unset = [key for key in (*_PLACES, *KEPT_IF_UNSET) if key not in given]
        for key, stored in self._stored.items():
            if key == "bridge" or key in unset:
                continue
            # A developer may close a guard for themselves.
            if key in self._overrides and self._overrides[key] not in (False, wanted[key]):
                yield _difference(f".env makes {key}", key, self._overrides[key], wanted[key])
            elif not same_json(_unordered(stored), _unordered(wanted[key])):
                yield _difference(f"{key} is", key, stored, wanted[key])

    @cached_property
    def _settings(self) -> Config | None:
        """As the runtime reads them."""
        layout = self.files.layout
        try:
            return Config.load(layout.config, layout.connection.role, layout.state, home=layout.account.home)
        except DkgError:  # the config check says so
            return None

    @cached_property
    def _stored(self) -> dict[str, Any]:
        if self._settings is None:
            return {}
        keys = (key for key in self.files.layout.policy.recorded_keys if key != "managedBy")
        installed = self.files.config_as_installed
        stored = {key: getattr(self._settings, key, installed.get(key)) for key in keys}
        if self.files.receipt and self.files.receipt.is_carried:
            return stored
        # Only an earlier release leaves these out, and its code goes by its own defaults.
        return {**stored, **open_by_default({}, installed)}

    @cached_property
    def _overrides(self) -> dict[str, Any]:
        if self._settings is None:
            return {}
        changed = overridden(self._settings, self.variables)
        values = {key: getattr(changed, key) for key in self._stored if hasattr(changed, key)}
        values.update(dict.fromkeys(closed_by_environment(changed), False))
        return {key: value for key, value in values.items() if value != getattr(self._settings, key)}


def reasons_to_flag(install: Install | None, expected: Mapping[str, Any], release: Release) -> dict[str, str]:
    """`install` is None where the adapter is not connected. `expected` has the inventory's state and policy."""
    if install is None:
        return {}
    if expected.get("state", "present") != "present":
        return {"noncompliant": f"The adapter is connected, but the inventory has it {expected['state']}."}
    outdated = " ".join(filter(None, [install.outdated(release), install.outdated_knowledge(expected)]))
    reasons = {"noncompliant": install.noncompliant(expected), "outdated": outdated}
    return {flag: reason for flag, reason in reasons.items() if reason}


def outdated_reason(installed: str, release: str) -> str:
    if installed == release:
        return f"Another build of release {release} is installed than the controller has."
    return f"Release {installed} is installed, and the controller has {release}."


def _difference(subject: str, key: str, found: Any, wanted: Any) -> str:
    is_, ought = (json.dumps(shown(key, value), ensure_ascii=False) for value in (found, wanted))
    return f"{subject} {is_}, but the inventory says {ought}."


def _unordered(value: Any) -> Any:
    return sorted(set(map(str, value))) if isinstance(value, list) else value
