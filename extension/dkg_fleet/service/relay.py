"""Takes one prompt into a session and follows it to a verdict, within the time limits."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import NamedTuple

from ..capture.prime.messages import Message
from ..shared.text import as_object
from . import daemon
from .daemon import Address, Connection, DaemonError, Frame, is_answer, is_busy
from .request import SESSION_BUSY, SESSION_ENDED, Prompt, RefusalError
from .turn import SHUTDOWN, SILENT, TOO_LONG, Failure, Phase, Turn

_ENDINGS = ("session_replaced", "session_closed", "daemon_closing")


# Told the session's id, a prompt that has entered it as its transcript has it, and the caller's correlation id.
OnPrompt = Callable[[str, Message, str], None]


class Limits(NamedTuple):
    """In seconds."""

    tick: float = 0.5
    keepalive: float = 15
    rest: float = 10
    silence: float = 15 * 60
    turn: float = 55 * 60


class Verdict(NamedTuple):
    text: str
    failure: Failure | None


class Relay:
    def __init__(
        self, daemon: Connection, address: Address, prompt: str, limits: Limits, on_delta: Callable[[str], None]
    ) -> None:
        """Sends the prompt, or refuses it."""
        listed = daemon.find(address)
        if listed is None or listed.is_busy:
            raise RefusalError(*(SESSION_BUSY if listed else SESSION_ENDED))
        snapshot = daemon.attach(address)
        summary = as_object(snapshot.get("summary"))
        if summary.get("sessionId", address.session_id) != address.session_id:
            raise RefusalError(*SESSION_ENDED)
        if is_busy(summary):
            raise RefusalError(*SESSION_BUSY)
        self.turn = Turn(prompt, _messages_in(snapshot), on_delta)
        self._daemon, self._address, self._limits = daemon, address, limits
        self._began_at = self._heard_at = time.monotonic()
        self._queue: object = None
        self._snapshot_sequence: object = None
        self._commands: set[str] = set()
        # Without streamingBehavior, a prompt is refused after an interrupt, or when it loses a race with a typed one.
        self._prompt_id = self._command(
            "prompt_and_wait", message=self.turn.marked_prompt, streamingBehavior="followUp"
        )

    def follow(self, ended: threading.Event, on_silence: Callable[[Verdict], None]) -> Verdict:
        """Silence lets only the caller go. The turn keeps the session until it ends or reaches its own limit."""
        try:
            while not ended.is_set():
                frame = self._daemon.receive(self._limits.tick)
                if verdict := (frame and self._handle(frame)) or self._check_limits():
                    return verdict
                if self._is_silent():
                    self._heard_at = time.monotonic()
                    on_silence(self._verdict(SILENT))
            if self.turn.phase is Phase.QUEUED:  # the event that shows our prompt in the queue may be unread
                self._look_again()
            self._withdraw()
        except DaemonError:
            pass
        return self._verdict(self.turn.failure if self.turn.is_closed else SHUTDOWN)

    def _handle(self, frame: Frame) -> Verdict | None:
        kind, turn = frame.get("type"), self.turn
        if kind == "response" and frame.get("id") in self._commands:
            with suppress(DaemonError):  # without this the daemon keeps each answer on disk
                self._daemon.send("ack_result", commandId=frame["id"])
        if is_answer(frame, self._prompt_id):
            return self._conclude(frame)
        if frame.get("activeSessionId", self._address.active_id) != self._address.active_id:
            return None
        if kind in _ENDINGS:
            return self._verdict(turn.failure if turn.is_closed else SHUTDOWN)
        if kind == "session_resynced":
            self._catch_up(as_object(frame.get("snapshot")))
        elif kind == "session_event" and not turn.is_closed and not self._is_in_snapshot(frame):
            event = as_object(frame.get("event"))
            if event.get("type") == "session_action_update":
                self._queue = as_object(event.get("actions")).get("followUps")
            self._heard_at = time.monotonic()
            turn.handle(event)
        return None

    def _conclude(self, answer: Frame) -> Verdict:
        """The command's answer comes after all retries. That it succeeded says nothing of the outcome."""
        turn = self.turn
        if answer.get("success") is not True:
            return self._verdict(turn.refused(answer.get("error")))
        # The daemon drops events while a large one is being written, and may answer before it has made up for that.
        has_seen_the_end = turn.is_closed or (turn.phase is Phase.FALTERING and not turn.is_in_run)
        if not has_seen_the_end:
            self._look_again()
        return self._verdict(turn.failure)

    def _look_again(self) -> None:
        if self._daemon.find(self._address):  # attaching would wake a session that has stopped
            self._catch_up(self._daemon.attach(self._address))

    def _catch_up(self, snapshot: Frame) -> None:
        summary = as_object(snapshot.get("summary"))
        self._queue = as_object(summary.get("sessionActions")).get("followUps")
        self._snapshot_sequence = snapshot.get("lastEventSequence")
        self.turn.catch_up(_messages_in(snapshot), is_in_run=summary.get("isStreaming") is True)

    def _is_in_snapshot(self, frame: Frame) -> bool:
        """A snapshot can overtake the events that it holds."""
        sequence, last = as_object(frame.get("meta")).get("sequence"), self._snapshot_sequence
        return isinstance(sequence, int) and isinstance(last, int) and sequence <= last

    def _check_limits(self) -> Verdict | None:
        turn, limits, now = self.turn, self._limits, time.monotonic()
        if turn.is_closed:
            # The command's answer frees the session, so it is worth a moment, but not somebody else's whole turn.
            return self._verdict(turn.failure) if now - self._heard_at >= limits.tick else None
        if now - self._began_at >= limits.turn:
            if turn.is_running:
                self._command("abort")
            self._withdraw()
            return self._verdict(TOO_LONG)
        if not turn.is_in_run and now - self._heard_at >= limits.rest:
            self._withdraw()
        return None

    def _is_silent(self) -> bool:
        is_models_move = self.turn.phase not in (Phase.QUEUED, Phase.WORKING)
        return is_models_move and time.monotonic() - self._heard_at >= self._limits.silence

    def _withdraw(self) -> None:
        """An interrupt parks the prompts that wait behind it. Taking ours out makes its command fail."""
        queue, text = self._queue, self.turn.marked_prompt
        if self.turn.phase is Phase.QUEUED and isinstance(queue, list) and text in queue:
            self._queue = None
            place = {"lane": "followUp", "index": queue.index(text), "expectedText": text}
            self._command("mutate_queued_message", **place, mutation={"type": "delete"})

    def _command(self, kind: str, **fields: object) -> str:
        command_id = self._daemon.send(kind, activeSessionId=self._address.active_id, **fields)
        self._commands.add(command_id)
        return command_id

    def _verdict(self, failure: Failure | None) -> Verdict:
        return Verdict(self.turn.text, failure)


def _messages_in(snapshot: Frame) -> list[Message]:
    messages = snapshot.get("messages")
    return [as_object(message) for message in messages] if isinstance(messages, list) else []


@dataclass
class Exchange:
    """A turn as its caller sees it. The first verdict in `output` is the end."""

    output: SimpleQueue[str | Verdict] = field(default_factory=SimpleQueue)
    caller: dict[str, object] = field(default_factory=dict)  # what /health says about the caller
    relay: Relay | None = None


class Conversation:
    def __init__(self, address: Address, limits: Limits, on_prompt: OnPrompt) -> None:
        self.address, self.limits, self._on_prompt = address, limits, on_prompt
        self._slot = threading.Lock()
        self._ended = threading.Event()
        self._exchange: Exchange | None = None

    @property
    def is_attached(self) -> bool:
        return self._slot.locked()

    def status(self) -> dict[str, object]:
        exchange = self._exchange
        if exchange and exchange.relay:
            state = "queued" if exchange.relay.turn.phase is Phase.QUEUED else "running"
            return {"busy": True, "turnState": state, **exchange.caller}
        with daemon.connect(self.address.socket_path) as connection:
            session = connection.find(self.address)
        if session is None or self._ended.is_set():
            raise RefusalError(*SESSION_ENDED)
        return {"busy": session.is_busy}

    def submit(self, prompt: Prompt, exchange: Exchange) -> None:
        if self._ended.is_set():
            raise RefusalError(*SESSION_ENDED)
        if not self._slot.acquire(blocking=False):
            raise RefusalError(*SESSION_BUSY)
        with ExitStack() as held:
            held.callback(self._release)
            connection = held.enter_context(daemon.connect(self.address.socket_path))
            relay = exchange.relay = Relay(connection, self.address, prompt.text, self.limits, exchange.output.put)
            self._exchange = exchange
            threading.Thread(target=self._follow, args=(relay, prompt, exchange, held.pop_all()), daemon=True).start()

    def end(self) -> None:
        """The caller of a turn in progress is told so within a tick. The turn itself goes on."""
        self._ended.set()

    def _follow(self, relay: Relay, prompt: Prompt, exchange: Exchange, held: ExitStack) -> None:
        try:
            with held:
                verdict = relay.follow(self._ended, exchange.output.put)
                if relay.turn.prompt_message:
                    self._on_prompt(self.address.session_id, relay.turn.prompt_message, prompt.correlation_id)
        except Exception:
            logging.exception("Lost track of a turn in session %s", self.address.session_id)
            verdict = Verdict(relay.turn.text, SHUTDOWN)
        exchange.output.put(verdict)  # last, so that a caller with its answer finds the session free

    def _release(self) -> None:
        self._exchange = None
        self._slot.release()
