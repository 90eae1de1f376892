"""An erase as the command and the module word it."""

from __future__ import annotations

from typing import NamedTuple

from ...memory import Memory
from ..scope import EraseScope
from .deep import erase_deeply
from .erasing import erase
from .report import Report


class EraseRequest(NamedTuple):
    what: str | None = None
    older_than: int | None = None
    deep: bool = False

    def carry_out(self, memory: Memory, by: str, *, check_mode: bool) -> Report:
        scope = EraseScope.of(self.what, self.older_than, memory.agents)
        if self.what == "expired" and not scope:  # as in most runs of `site`
            return Report()
        return (erase_deeply if self.deep else erase)(memory, scope, by, check_mode=check_mode)
