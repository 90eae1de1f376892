"""The developer's values that a run puts ours in place of. Each is recorded first, and comes back on removal."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .._engine.steps import Plan


class Displaced(NamedTuple):
    file: Path
    key: str
    value: str


def report(plan: Plan, displaced: Iterable[Displaced]) -> Plan:
    for file, key, value in displaced:
        plan.result.setdefault("displaced", []).append({"file": str(file), "key": key, "value": value})
        plan.notes.append(f"This run replaces {value} under {key} in {file}. The state absent puts it back.")
    return plan
