"""What a health check finds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Union

from .._shared.errors import Fault

STATUSES = ["ready", "idle", "degraded", "drifted", "disconnected", "absent"]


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


Finding = Union[Check, Skipped]


def no_agent(what: str, how_to_get_it: str) -> Skipped:
    """No failure, since a host may be set up before its agent arrives. The report and `site` look for this name."""
    return Skipped("agent", f"no {what} was found; {how_to_get_it}")
