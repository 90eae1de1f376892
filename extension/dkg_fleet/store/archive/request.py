"""An erase as the command and the module ask for it, on each of the account's nodes."""

from __future__ import annotations

from typing import NamedTuple

from .deep import erase_deeply
from .erasing import erase
from .memories import Memory
from .report import Report
from .scope import EraseScope


class EraseRequest(NamedTuple):
    what: str | None = None
    older_than: int | None = None
    deep: bool = False

    def carry_out(self, memories: list[Memory], by: str, *, check_mode: bool) -> Report:
        report = Report()
        for memory in memories:
            scope = EraseScope.of(self.what, self.older_than, memory.agents)
            if self.deep:
                report.include(erase_deeply(memory, scope, by, check_mode=check_mode))
            else:
                report.include(erase(memory, scope, by, check_mode=check_mode))
        return report
