"""Every way in which a turn can fail. The wording is fixed, because a provider's own text may hold a key."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from ..capture.prime.messages import BRIDGE_MARK, Message, raw_text_of
from ..shared.text import as_object, as_text

_SEPARATOR = "\n\n"
# What the agent notes between the attempts of one turn. Any other notice between two runs starts a turn of its own.
_HOUSEKEEPING = ("harness_digest", "provider_retry_outcome", "compaction_outcome")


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


class Phase(Enum):
    QUEUED = auto()
    ANSWERING = auto()
    WORKING = auto()  # tools run, for as long as they need
    FALTERING = auto()  # the message failed or was cut off; the agent may try again
    ANSWERED = auto()


class Turn:
    def __init__(self, prompt: str, history: Sequence[Message], on_delta: Callable[[str], None]) -> None:
        # The mark keeps "/compact" from being a command, and tells our prompt from the same words typed.
        self.marked_prompt = BRIDGE_MARK + prompt
        self.prompt_message: Message | None = None
        self.phase = Phase.QUEUED
        self.is_closed = False  # whatever the session does from now on is not ours
        self.is_in_run = False
        self._on_delta = on_delta
        self._earlier_prompts = [message.get("timestamp") for message in history if message.get("role") == "user"]
        self._parts: list[str] = []
        self._failure: Failure | None = None
        self._is_message_open = False
        self._run_has_answer = False
        self._has_streamed = False
        self._local_prompt_waits = False

    @property
    def text(self) -> str:
        return _SEPARATOR.join(filter(None, self._parts))

    @property
    def is_running(self) -> bool:
        """An abort would stop this turn and no other."""
        return self.phase is not Phase.QUEUED and not self.is_closed

    @property
    def failure(self) -> Failure | None:
        """The verdict, if nothing more comes. An interrupt during a tool call leaves no other sign than this."""
        if self.phase is Phase.QUEUED:
            return UNDELIVERED
        return self._failure or (ABORTED if self._is_unfinished else None)

    def refused(self, error: object) -> Failure | None:
        """The verdict when the command itself fails."""
        if self.phase is Phase.QUEUED:
            return of_error(error, otherwise=UNDELIVERED)
        return SHUTDOWN if self.is_in_run and not self.is_closed else self.failure

    def handle(self, event: dict[str, Any]) -> None:
        kind, message = event.get("type"), as_object(event.get("message"))
        if self.is_closed:
            return
        if kind == "agent_start":
            self.is_in_run, self._run_has_answer = True, False
        elif kind == "agent_end":
            self._run_ended(aborted=event.get("aborted") is True)
        elif kind == "message_start":
            self._message_started(message)
        elif self.phase is Phase.QUEUED:
            return
        elif kind == "message_update":
            self._streamed(as_object(event.get("assistantMessageEvent")))
        elif kind == "message_end":
            self._message_ended(message)
        elif kind == "turn_end" and event.get("error") and not message:
            self._failure = self._failure or of_error(event["error"], otherwise=PROVIDER)
            self.phase = Phase.FALTERING

    def catch_up(self, messages: Sequence[Message], *, is_in_run: bool) -> None:
        """Go by the conversation itself, after the daemon has dropped events."""
        prompts = [index for index, message in enumerate(messages) if message.get("role") == "user"]
        new = [index for index in prompts if self._is_new(messages[index])]
        ours = next((index for index in new if self._is_our_prompt(messages[index])), None)
        if ours is not None:
            self.phase, self._parts, self._failure = Phase.QUEUED, [], None
            self.is_closed = self._is_message_open = False
            self._local_prompt_waits = ours - 1 in new
            for message in messages[ours:]:
                self.handle({"type": "message_start", "message": message})
                self.handle({"type": "message_end", "message": message})
        elif prompts and self.phase is not Phase.QUEUED:
            self.is_closed = True  # compaction took our prompt, so one that it left is a later one
        self.is_in_run = True
        if not is_in_run:
            self.handle({"type": "agent_end"})

    @property
    def _is_unfinished(self) -> bool:
        return self.phase in (Phase.ANSWERING, Phase.WORKING)

    def _is_new(self, prompt: Message) -> bool:
        return prompt.get("timestamp") not in self._earlier_prompts

    def _is_our_prompt(self, prompt: Message) -> bool:
        return self.marked_prompt in raw_text_of(prompt)

    def _message_started(self, message: Message) -> None:
        role = message.get("role")
        if role == "assistant":
            self._local_prompt_waits, self._run_has_answer = False, True
            if self.phase is not Phase.QUEUED:
                self._open_message()
        elif self.phase is Phase.QUEUED:
            if role == "user":
                self._prompt_started(message)
        elif role == "user":
            self.is_closed = message != self.prompt_message  # a snapshot may have told us of ours already
        elif role == "custom" and message.get("customType") not in _HOUSEKEEPING:
            # Work in progress takes a notice in, such as a sub-agent's reply.
            self.is_closed = not (self._is_unfinished and (self._run_has_answer or not self._parts))

    def _prompt_started(self, prompt: Message) -> None:
        if not self._is_our_prompt(prompt):
            self._local_prompt_waits = True
            return
        self.prompt_message, self.phase = prompt, Phase.ANSWERING
        # Prompts that share a run get one answer, and that is not ours to send.
        self.is_closed = self._local_prompt_waits

    def _open_message(self) -> None:
        if self.phase is Phase.FALTERING and self._parts:
            self._parts.pop()  # a retry starts its message over
        self._parts.append("")
        self.phase, self._failure, self._is_message_open = Phase.ANSWERING, None, True

    def _streamed(self, update: dict[str, Any]) -> None:
        if not self._is_message_open:
            self._open_message()
        if update.get("type") == "text_delta" and (delta := as_text(update.get("delta"))):
            self._on_delta(_SEPARATOR + delta if self._has_streamed and not self._parts[-1] else delta)
            self._parts[-1] += delta
            self._has_streamed = True

    def _message_ended(self, message: Message) -> None:
        if message.get("role") != "assistant":
            return
        if not self._is_message_open:
            self._open_message()
        self._parts[-1] = raw_text_of(message) or self._parts[-1]
        self._failure, self._is_message_open = of_message(message), False
        if self._failure or message.get("stopReason") == "length":
            self.phase = Phase.FALTERING
        else:
            self.phase = Phase.WORKING if message.get("stopReason") == "toolUse" else Phase.ANSWERED

    def _run_ended(self, *, aborted: bool) -> None:
        self.is_in_run = self._local_prompt_waits = self._run_has_answer = False
        if self.phase is Phase.QUEUED:
            return
        if aborted and self.phase is not Phase.ANSWERED:
            self._failure = ABORTED
        self.is_closed = self.phase is Phase.ANSWERED or self._failure is ABORTED
