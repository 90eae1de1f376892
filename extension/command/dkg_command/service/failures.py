"""Every way in which a turn can fail. The wording is fixed, because a provider's own text may hold a key."""

from __future__ import annotations

import re
from typing import NamedTuple

from dkg_runtime.text import as_object, as_text
from dkg_runtime.transcripts.messages import Message


class Failure(NamedTuple):
    error: str
    code: str | None = None
    timed_out: bool = False


UNAUTHORIZED = Failure(
    "The model provider rejected the agent's credentials. Log in again in Prime Agent.",
    "PRIME_AGENT_PROVIDER_UNAUTHORIZED",
)
PROVIDER = Failure(
    "The model provider failed. The Prime Agent session shows the details.", "PRIME_AGENT_PROVIDER_ERROR"
)
ABORTED = Failure("The turn was interrupted in the Prime Agent session.", "PRIME_AGENT_TURN_ABORTED")
TOO_LONG = Failure("The turn reached its time limit and was stopped.", "PRIME_AGENT_TURN_TIMEOUT")
UNDELIVERED = Failure(
    "Prime Agent did not start the prompt. Check its login, and whether another extension took the prompt.",
    "PRIME_AGENT_DELIVERY_FAILED",
)
SILENT = Failure("The model has gone silent. The turn may still finish in the session.", timed_out=True)
SHUTDOWN = Failure("The Prime Agent session ended or was reloaded during the turn.")

_CLASSIFIED_CHARACTERS = 4096
_UNAUTHORIZED = re.compile(
    r"\b(unauthori[sz]ed|authentication failed|(invalid|incorrect)[ _]api[ _]key)\b"
    r"|(^|\b(http|status|status code)[\s:=]{0,4})401\b",
    re.IGNORECASE,
)


def of_message(message: Message) -> Failure | None:
    """Why an assistant message was cut short, if it was."""
    if message.get("stopReason") == "aborted":
        return ABORTED
    if message.get("stopReason") != "error":
        return None
    diagnostics = message.get("diagnostics")
    details = [as_object(as_object(one).get("details")) for one in diagnostics] if isinstance(diagnostics, list) else []
    if any(detail.get("kind") == "auth" for detail in details):
        return UNAUTHORIZED
    return of_error(message.get("errorMessage"), otherwise=PROVIDER)


def of_error(error: object, *, otherwise: Failure) -> Failure:
    text = as_text(error)
    if len(text) > _CLASSIFIED_CHARACTERS:
        text = f"{text[:_CLASSIFIED_CHARACTERS]}_"  # so that a word that the cut halved, as 401 of 4012, does not match
    return UNAUTHORIZED if _UNAUTHORIZED.search(text) else otherwise
