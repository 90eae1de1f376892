"""The turns on a branch of a transcript. They hold offsets in place of text, so a long session takes little memory."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...shared.clock import unix_seconds
from ...shared.text import as_object, as_text
from ..drafts import LONGEST_INTERIM_ANSWER, are_parted, takes_up
from ..peeking import moment_of
from ..turns import RETRY_SECONDS, Turn
from .messages import MARKER, NODE_ID, Entry, Message, message_in, prompt_id, text_of, typed_text_of
from .steps import steps_in

_MORE_MAY_FOLLOW = (None, "toolUse", "error")

EntryAt = Callable[[int], Entry]


class _Sequel(NamedTuple):
    """An entry after a prompt."""

    offset: int
    role: str  # or, of what no person said: a sub-agent's `report`, an extension's `nudge`, or `other`
    stamp: str
    stop_reason: str = ""
    length: int = 0  # of its text

    @property
    def moment(self) -> float:
        return unix_seconds(self.stamp) or 0


@dataclass
class Exchange:
    prompt_id: str
    asked_at: float
    ended_at: float
    prompts: list[int]
    is_short: bool
    parts: list[int] = field(default_factory=list)  # of the reply
    work: list[int] = field(default_factory=list)  # of the tools' calls and results
    reports: list[int] = field(default_factory=list)  # of its sub-agents
    stop_reason: str | None = None
    correlation_id: str | None = None  # of a prompt that came through the bridge
    later_ids: list[str] = field(default_factory=list)
    has_gone_on: bool = False  # after it had stopped once

    @property
    def is_running(self) -> bool:
        return self.stop_reason in (None, "toolUse")

    @property
    def may_be_retried(self) -> bool:
        """Prime Agent does not say whether it will."""
        return self.stop_reason == "error"

    @property
    def may_be_taken_up(self) -> bool:
        """The node has stored a turn from its UI as it was."""
        return self.stop_reason == "aborted" and not self.correlation_id

    @property
    def was_called_off(self) -> bool:
        """Before a word of its answer or any work, so that there is nothing to store."""
        return self.stop_reason == "aborted" and not (self.parts or self.work)

    def texts(self, entry_at: EntryAt) -> tuple[str, str]:
        prompts, parts = (
            [message_in(entry_at(one)) or {} for one in offsets] for offsets in (self.prompts, self.parts)
        )
        return "\n\n".join(map(typed_text_of, prompts)), "\n\n".join(text_of(part).strip() for part in parts)

    def turn(self, entry_at: EntryAt, session_id: str, turn_id: str) -> Turn:
        failure = self.stop_reason if self.stop_reason in ("aborted", "error") else None
        turn = Turn(session_id, turn_id, *self.texts(entry_at), failure, self.asked_at, self.ended_at)
        return turn._replace(steps=list(steps_in(map(entry_at, self.work))), later_ids=tuple(self.later_ids))

    def follow(self, sequels: Iterable[_Sequel]) -> None:
        """Once it has ended, later answers are to something that no user said, unless the agent was sent back."""
        is_over, said, pending, last = False, 0, list[int](), None
        for one in sequels:
            if one.role == "report" or (one.role == "nudge" and last and one.moment < last.moment + RETRY_SECONDS):
                pending = self.parts[:] if is_over and said <= LONGEST_INTERIM_ANSWER else pending
                self.has_gone_on, is_over = self.has_gone_on or is_over, False
                self.reports += [one.offset] * (one.role == "report")
            elif one.role == "other":
                is_over = self.stop_reason not in _MORE_MAY_FOLLOW
            elif one.role == "toolResult" and not is_over:
                self.work.append(one.offset)
            elif one.role == "assistant" and not is_over:
                self.work += [one.offset] * (one.stop_reason == "toolUse")
                # A retry says it all again, so the part before an error does not count.
                if one.length and one.stop_reason != "error":
                    self.parts, said = [*self.parts[len(pending) :], one.offset], one.length + said * (not pending)
                    pending = []
                self.stop_reason, last = one.stop_reason, one
                is_over = one.stop_reason not in _MORE_MAY_FOLLOW
        self.ended_at = last.moment if last else self.asked_at

    def take_up(self, later: Exchange) -> None:
        self.prompts += later.prompts
        self.work += later.work
        self.reports += later.reports
        self.later_ids.append(later.prompt_id)
        self.parts, self.has_gone_on = later.parts or self.parts, True
        self.stop_reason, self.ended_at = later.stop_reason, later.ended_at


def exchanges_in(branch: Iterable[tuple[int, Entry]], removals: Collection[float]) -> list[Exchange]:
    """Oldest first, from entries with their offsets that come newest first."""
    found, sequels, correlation_ids = list[Exchange](), list[_Sequel](), {}
    for offset, entry in branch:
        message = message_in(entry) or {}
        if message.get("role") == "user":
            moment, is_short = moment_of(entry), takes_up(typed_text_of(message))
            found.append(Exchange(prompt_id(message), moment, moment, [offset], is_short))
            found[-1].follow(reversed(sequels))
            sequels.clear()
        elif entry.get("customType") == MARKER:
            marker = as_object(entry.get("data"))
            if NODE_ID.fullmatch(as_text(marker.get("turnId"))):
                correlation_ids[as_text(marker.get("promptId"))] = marker["turnId"]
        elif role := _role_of(entry, message):
            length = len(text_of(message).strip()) if role == "assistant" else 0
            stamp, stop_reason = as_text(entry.get("timestamp")), as_text(message.get("stopReason")) or "stop"
            sequels.append(_Sequel(offset, role, stamp, stop_reason, length))
    exchanges: list[Exchange] = []
    for exchange in reversed(found):
        exchange.correlation_id = correlation_ids.get(exchange.prompt_id)
        goes_on = exchanges and exchanges[-1].may_be_taken_up and exchange.is_short and not exchange.correlation_id
        if goes_on and not are_parted(exchanges[-1].asked_at, exchange.asked_at, removals):
            exchanges[-1].take_up(exchange)
        else:
            exchanges.append(exchange)
    return exchanges


def _role_of(entry: Entry, message: Message) -> str:
    if entry["type"] != "custom_message":
        return as_text(message.get("role"))
    if message:
        return "report" if as_object(entry.get("details")).get("fromRelationship") == "child" else "other"
    kind = as_text(entry.get("customType"))
    return "report" if kind.startswith("rlm_child_") else "other" if kind.startswith("heartbeat") else "nudge"
