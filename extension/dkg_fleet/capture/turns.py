"""A prompt with its answer, as the node stores it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..shared.client import Asset
from ..shared.text import Json, well_formed
from .masking import masked

TURNS = Asset("agent-context", "chat-turns")
"""Where the node keeps turns, whatever the configured graph."""
LONGEST_TEXT = 8000  # characters; at six bytes each they still fit the node's limit for one literal
RETRY_SECONDS = 600  # for which a failed turn waits, since the agent may yet retry it


class Turn(NamedTuple):
    session_id: str
    turn_id: str
    prompt: str
    reply: str
    failure: str | None = None  # `aborted` or `error`
    asked_at: float | None = None  # in Unix seconds; None for just now
    ended_at: float | None = None

    def body(self, secrets: Sequence[str]) -> Json:
        """For the persist-turn call. This is the only way from a turn to the queue or the node, and it masks."""
        return {
            "sessionId": self.session_id,
            "turnId": self.turn_id,
            # The node refuses a blank prompt, which an image alone would be.
            "userMessage": storable(self.prompt, secrets) if self.prompt.strip() else "(no text)",
            "assistantReply": storable(self.reply, secrets),
            "persistenceState": "failed" if self.failure else "stored",
            **({"failureReason": self.failure} if self.failure else {}),
        }


def storable(text: str, secrets: Sequence[str]) -> str:
    """Masked before the last cut, which could halve a secret. The first cut only bounds the masker's time."""
    return _ends_of(masked(well_formed(_ends_of(text, 5 * LONGEST_TEXT)), secrets), LONGEST_TEXT)


def _ends_of(text: str, limit: int) -> str:
    return f"{text[: limit // 2]}\n[...]\n{text[-limit // 2 :]}" if len(text) > limit else text
