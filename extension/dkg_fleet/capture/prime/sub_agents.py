"""What the sub-agents of a session did, as the work of the turns that started them or got their reports."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ...shared.text import as_object
from ..turns import Turn
from ..work import Step
from .exchanges import Exchange
from .places import Source, subagents_of
from .steps import steps_in
from .transcript import Header, Transcript, read


class SubAgents:
    def __init__(self, parent: Transcript) -> None:
        self._parent = parent

    def add_work(self, turn: Turn, exchange: Exchange) -> Turn:
        """It keeps the steps of its own time. Exclusions go by all of them."""
        for source, header in self._working_for(exchange):
            steps = read(source, self._parent.damage, _steps_of) or []
            own = [step for step in steps if exchange.asked_at <= step.ended_at <= exchange.ended_at]
            turn = turn._replace(
                steps=sorted([*turn.steps, *own], key=lambda step: step.ended_at),
                other_steps=[*turn.other_steps, *steps],
                visited=(Path(header.cwd), *turn.visited),
            )
        return turn

    def _working_for(self, exchange: Exchange) -> Iterator[tuple[Source, Header]]:
        details = (as_object(self._parent.entry_at(offset).get("details")) for offset in exchange.reports)
        senders = [as_object(one.get("from")).get("sessionId") for one in details]
        for source, header in self._headers:
            has_reported = any(one in senders for one in (header.id, *source.ancestors))
            if has_reported or exchange.asked_at <= header.start <= exchange.ended_at:
                yield source, header

    @cached_property
    def _headers(self) -> list[tuple[Source, Header]]:
        parent = self._parent
        sources = subagents_of(parent.source, parent.header.id, parent.damage)
        return [(one, header) for one in sources if (header := read(one, parent.damage, lambda child: child.header))]


def _steps_of(transcript: Transcript) -> list[Step]:
    offsets = [offset for offset, entry in transcript.branch() if entry["type"] == "message"]
    return list(steps_in(map(transcript.entry_at, reversed(offsets))))
