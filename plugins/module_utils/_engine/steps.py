"""Plans, and the steps that they are made of. Making a step touches nothing; only the executor runs one."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Action = Callable[[], None]


@dataclass(frozen=True)
class Diff:
    """A change as `--diff` shows it: only our own keys, and nothing secret."""

    subject: str
    before: Mapping[str, Any]
    after: Mapping[str, Any]

    def for_ansible(self) -> dict[str, str]:
        before, after = (json.dumps(side, indent=2, ensure_ascii=False) + "\n" for side in (self.before, self.after))
        return {"before_header": self.subject, "after_header": self.subject, "before": before, "after": after}


@dataclass(frozen=True)
class Step:
    summary: str  # the same in check mode and in the real run, so it holds no time
    actions: Sequence[Action]
    diff: Diff | None = None
    had_effect: Callable[[], bool] = lambda: True  # asked after the actions; only such steps are reported


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what will still be wrong after the last step
    notes: list[str] = field(default_factory=list)  # what the operator should know about this run
    result: dict[str, Any] = field(default_factory=dict)
