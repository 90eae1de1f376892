"""One session's side of chat: at most one turn at a time, each followed in a thread that no caller can hold up."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from queue import SimpleQueue

from dkg_runtime.transcripts.messages import Message

from . import daemon, failures
from .relay import Limits, Relay, Verdict
from .request import SESSION_BUSY, SESSION_ENDED, Prompt, RefusalError
from .sessions import Address
from .turn import Phase

# Told the session's id, a prompt that has entered it as its transcript has it, and the caller's correlation id.
OnPrompt = Callable[[str, Message, str], None]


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
            verdict = Verdict(relay.turn.text, failures.SHUTDOWN)
        exchange.output.put(verdict)  # last, so that a caller with its answer finds the session free

    def _release(self) -> None:
        self._exchange = None
        self._slot.release()
