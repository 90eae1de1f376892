"""Health checks, and the status that follows from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._engine.account import Account
from .._engine.module import Outcome
from .._runtime.errors import Fault

STATUSES = ["ready", "idle", "degraded", "drifted", "disconnected", "absent"]

HEALTH_OPTIONS = {
    "timeout": {"type": "float", "default": 10},
    "require": {"type": "list", "elements": "str", "choices": STATUSES},
}


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    fix: str
    means: str | None  # the status that a failure leads to; None for mere advice

    @classmethod
    def of(cls, name: str, faults: Iterable[Fault], if_well: str, *, means: str | None = "degraded") -> Check:
        faults = list(faults)
        details, fixes = (" ".join(dict.fromkeys(fault[part] for fault in faults)) for part in (0, 1))
        return cls(name, not faults, details or if_well, fixes, means)


class Skipped(NamedTuple):
    name: str
    reason: str


@dataclass
class Health:
    findings: Sequence[Check | Skipped]
    is_running: bool = False
    result: dict[str, Any] = field(default_factory=dict)
    flags: Sequence[str] = ()  # worth knowing, and never part of the status

    @property
    def checks(self) -> list[Check]:
        return [finding for finding in self.findings if isinstance(finding, Check)]

    @property
    def status(self) -> str:
        failures = [check.means for check in self.checks if not check.ok and check.means]
        return max(failures, key=STATUSES.index, default="ready" if self.is_running else "idle")

    def outcome(self, require: Sequence[str] | None) -> Outcome:
        result = {
            "changed": False,
            "status": self.status,
            "flags": list(self.flags),
            "user": Account.current().name,
            "checks": [{"name": c.name, "ok": c.ok, "detail": c.detail, "fix": c.fix} for c in self.checks],
            "skipped_checks": [finding._asdict() for finding in self.findings if isinstance(finding, Skipped)],
            **self.result,
        }
        if not require or self.status in require:
            return Outcome(result)
        reasons = (f"{check.name}: {check.detail} {check.fix}" for check in self.checks if not check.ok)
        return Outcome(
            result, failure=" ".join([f"The status is {self.status}, not {' or '.join(require)}.", *reasons])
        )
