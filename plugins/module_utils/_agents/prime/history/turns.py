"""A transcript's turns, with the ids and texts that the live hooks (extension/prime/memory/recorder.ts) give them."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...._runtime.clock import unix_seconds
from ...._runtime.memory.masking import SPACE, masked, shortened
from ...._runtime.text import well_formed
from ...._runtime.transcripts.messages import Message, as_object, as_text, message_in, text_of
from ...._runtime.transcripts.transcript import Entry, Transcript

NODE_ID = re.compile(r"[A-Za-z0-9._:-]{1,200}")
_RETRY_SECONDS = 600
_MORE_MAY_FOLLOW = (None, "toolUse", "error")


@dataclass
class Turn:
    """It holds offsets in place of text, so that a long session takes little memory."""

    prompt_id: str
    asked_at: float
    offsets: list[int]  # of the prompt, then of each part of the reply
    stop_reason: str | None = None
    correlation_id: str | None = None  # of a prompt that came through the bridge

    @property
    def has_failed(self) -> bool:
        return self.stop_reason in ("aborted", "error")

    def texts(self, transcript: Transcript) -> tuple[str, str]:
        prompt, *parts = (text_of(message_in(transcript.entry_at(offset)) or {}) for offset in self.offsets)
        return prompt, "\n\n".join(part.strip(SPACE) for part in parts)

    def body(self, transcript: Transcript, turn_id: str, secrets: Sequence[str]) -> dict[str, str | None]:
        """For the node's persist-turn call."""
        prompt, reply = self.texts(transcript)
        return {
            "sessionId": transcript.header.id,
            "turnId": turn_id,
            # The node refuses a blank prompt, which an image alone would be.
            "userMessage": shortened(masked(prompt, secrets)) if prompt.strip(SPACE) else "(no text)",
            "assistantReply": shortened(masked(reply, secrets)),
            "persistenceState": "failed" if self.has_failed else "stored",
            **({"failureReason": self.stop_reason} if self.has_failed else {}),
        }


def turns_of(transcript: Transcript, now: float) -> tuple[list[Turn], bool]:
    """The turns, oldest first, and whether the last was held back for a retry that may yet come.

    The node never rewrites a turn's text, so one that is still being answered is left for a later run.
    """
    turns: list[Turn] = []
    correlation_ids = {}
    answers: list[tuple[int | None, str | None]] = []  # since the prompt above: offset if it has text, stop reason
    last_answered_at = None
    for offset, entry in transcript.branch():
        message = message_in(entry) or {}
        role = message.get("role")
        if role == "assistant":
            stop_reason = as_text(message.get("stopReason")) or "stop"
            if stop_reason not in _MORE_MAY_FOLLOW:
                answers.clear()  # the run ended here; later answers are to something that no user said
            # A retry says it all again, so the part before an error does not count.
            has_text = stop_reason != "error" and text_of(message).strip(SPACE)
            answers.append((offset if has_text else None, stop_reason))
            last_answered_at = last_answered_at or _time_of(entry)
        elif role == "user":
            parts = [part for part, _reason in reversed(answers) if part is not None]
            turns.append(
                Turn(prompt_id(message), _time_of(entry), [offset, *parts], answers[0][1] if answers else None)
            )
            answers.clear()
        elif entry.get("customType") == "dkg.turn-id":
            marker = as_object(entry.get("data"))
            if NODE_ID.fullmatch(as_text(marker.get("turnId"))):
                correlation_ids[as_text(marker.get("promptId"))] = marker["turnId"]
    is_held = bool(turns) and turns[0].stop_reason == "error" and now - (last_answered_at or 0) < _RETRY_SECONDS
    if is_held or (turns and turns[0].stop_reason in (None, "toolUse")):
        del turns[0]
    for turn in turns:
        turn.correlation_id = correlation_ids.get(turn.prompt_id)
    return [turn for turn in reversed(turns) if turn.stop_reason != "aborted" or len(turn.offsets) > 1], is_held


def prompt_id(prompt: Message) -> str:
    """A fork repeats a prompt with its time, and so with its id."""
    timestamp = prompt.get("timestamp")
    digest = hashlib.sha256(well_formed(text_of(prompt)).encode()).hexdigest()
    return f"{timestamp if isinstance(timestamp, int) else 0}-{digest[:16]}"


def _time_of(entry: Entry) -> float:
    return unix_seconds(as_text(entry.get("timestamp"))) or 0
