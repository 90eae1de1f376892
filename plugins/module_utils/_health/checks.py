"""Health checks, and the status that follows from them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from .._engine.account import Account
from .._engine.module import Outcome
from .._runtime.errors import Fault
from .flags import FLAG_REASONS, NO_VERSIONS, Install, reasons_to_flag
from .installs import find_installs

STATUSES = ["ready", "idle", "degraded", "drifted", "disconnected", "absent"]

HEALTH_OPTIONS = {
    "timeout": {"type": "float", "default": 10},
    "require": {"type": "list", "elements": "str", "choices": STATUSES},
    "_aim": {"type": "dict", "default": {}},
}


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    fix: str
    means: str | None  # the status that a failure leads to; None for mere advice
    found: Mapping[str, Any] = field(default_factory=dict)  # more keys for the module's result
    holds_gate: bool = True  # False for what is only set up after a rollout's gate

    @classmethod
    def of(cls, name: str, faults: Iterable[Fault], if_well: str, *, means: str | None = "degraded") -> Check:
        faults = list(faults)
        details, fixes = (" ".join(dict.fromkeys(fault[part] for fault in faults)) for part in (0, 1))
        return cls(name, not faults, details or if_well, fixes, means)

    def for_ansible(self) -> dict[str, Any]:
        advice = {} if self.ok or self.means else {"advice": True}
        return {"name": self.name, "ok": self.ok, "detail": self.detail, "fix": self.fix, **advice}


class Skipped(NamedTuple):
    name: str
    reason: str


def no_agent(what: str, how_to_get_it: str) -> Skipped:
    """No failure, since a host may be set up before its agent arrives. The report and `site` look for this name."""
    return Skipped("agent", f"no {what} was found; {how_to_get_it}")


@dataclass
class Health:
    findings: Sequence[Check | Skipped]
    is_running: bool = False
    result: dict[str, Any] = field(default_factory=dict)
    flags: Sequence[str] = ()  # worth knowing, and never part of the status
    install: Install | None = None  # None unless the adapter is connected

    @property
    def checks(self) -> list[Check]:
        return [finding for finding in self.findings if isinstance(finding, Check)]

    @property
    def status(self) -> str:
        failures = [check.means for check in self.checks if not check.ok and check.means]
        return max(failures, key=STATUSES.index, default="ready" if self.is_running else "idle")

    def outcome(self, require: Sequence[str] | None, aim: Mapping[str, Any]) -> Outcome:
        """`aim` is what the controller has: its release, and the inventory's state and policy."""
        if aim.get("is_gate"):
            self.findings = [_at_gate(finding) for finding in self.findings]
        flags = {**reasons_to_flag(self.install, aim), **{flag: FLAG_REASONS[flag] for flag in self.flags}}
        result = {
            "changed": False,
            "status": self.status,
            "flags": list(flags),
            "flag_reasons": flags,
            "versions": self.install.versions if self.install else NO_VERSIONS,
            "policy": self.install.policy if self.install else {},
            **({"installs": find_installs()} if aim.get("finds_installs") else {}),
            "user": Account.current().name,
            "checks": [check.for_ansible() for check in self.checks],
            "skipped_checks": [finding._asdict() for finding in self.findings if isinstance(finding, Skipped)],
            **{key: value for check in self.checks for key, value in check.found.items()},
            **self.result,
        }
        if not require or self.status in require:
            return Outcome(result)
        reasons = (f"{check.name}: {check.detail} {check.fix}" for check in self.checks if not check.ok)
        return Outcome(
            result, failure=" ".join([f"The status is {self.status}, not {' or '.join(require)}.", *reasons])
        )


def _at_gate(finding: Check | Skipped) -> Check | Skipped:
    return replace(finding, means=None) if isinstance(finding, Check) and not finding.holds_gate else finding
