"""What an export, an import or an erase did, or would do."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Report:
    steps: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    not_cleared: list[str] = field(default_factory=list)

    @property
    def amount(self) -> str:
        return f"{self.counts['turns']} turn(s) and {self.counts['facts']} fact(s)"

    def cannot_clear(self, line: str) -> None:
        self.not_cleared.append(line)
        self.warnings.append(line)
