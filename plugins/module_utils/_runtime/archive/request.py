"""An erase as the command and the module ask for it, on each of the account's nodes."""

from __future__ import annotations

from typing import NamedTuple

from .deep import RunProgram, erase_deeply
from .erasing import erase
from .memories import Memory
from .report import Report
from .wish import Wish


class Request(NamedTuple):
    what: str | None = None
    older_than: int | None = None
    deep: bool = False

    def carry_out(self, memories: list[Memory], by: str, run: RunProgram, *, check_mode: bool) -> Report:
        report = Report()
        for memory in memories:
            wish = Wish.of(self.what, self.older_than, memory.agents)
            if self.deep:
                report.include(erase_deeply(memory, wish, by, run, check_mode=check_mode))
            else:
                report.include(erase(memory, wish, by, check_mode=check_mode))
        return report
