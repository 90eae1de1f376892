"""The memory of one running session, which reports its messages in the form of transcript entries."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from ..capture.prime.messages import Entry, Message, exchanges_in, marker_for, prompt_id, typed_text_of
from ..capture.remember import remember_turn
from ..cli.notices import take_notices
from ..cli.table import run_typed
from ..cli.verb import Caller
from ..recall.reminder import Prompt, Reminder
from ..settings import Connection, Settings
from ..shared.errors import DkgError
from ..shared.text import Json
from ..sync.waking import wake

_COMMAND = "/dkg"


class LiveSession:
    def __init__(self, load_settings: Callable[[], Settings]) -> None:
        self._load_settings = load_settings
        self._reminder = Reminder()
        if settings := self._connected_settings():
            wake(settings.account)

    def recall(self, prompts: list[Message]) -> list[str | None]:
        settings = self._hook_settings()
        asked = [Prompt(prompt_id(prompt), typed_text_of(prompt)) for prompt in prompts]
        return self._reminder.blocks(settings, asked) if settings and asked else []

    def mark(self, prompt: Message, correlation_id: str) -> Json | None:
        """The entry to add to the transcript for a prompt that came through the bridge."""
        return marker_for(prompt, correlation_id) if self._hook_settings() else None

    def store(self, session_id: str, entries: list[Entry], after: str) -> bool:
        """Store the turn in `entries`, and say whether it is final. `after` is `run`, `turn` or `session`."""
        settings = self._hook_settings()
        (exchange,) = exchanges_in(reversed(list(enumerate(entries))))
        if after == "session" and exchange.is_running:
            exchange.stop_reason = "aborted"
        hold = after == "run" and exchange.may_be_retried
        if settings and not exchange.was_called_off:
            turn = exchange.turn(entries.__getitem__, session_id, exchange.correlation_id or exchange.prompt_id)
            remember_turn(settings, turn, hold=hold)
        return not hold

    def notices(self) -> list[str]:
        with suppress(DkgError):
            if settings := self._connected_settings():
                return take_notices(settings, _COMMAND)
        return []

    def command(self, text: str) -> str:
        """Its answer is shown to the developer, and reaches neither the model nor the history."""
        settings = self._load_settings()
        own = Connection(settings.role, settings.path, settings.state_path)
        return run_typed(Caller(_COMMAND, settings.account, settings.cwd, [own], session=settings), text)

    def _hook_settings(self) -> Settings | None:
        """None if the hooks are off, or the adapter has been removed."""
        settings = self._connected_settings()
        return settings if settings and settings.has_hooks else None

    def _connected_settings(self) -> Settings | None:
        with suppress(DkgError):
            if not (settings := self._load_settings()).is_disconnected:
                return settings
        return None
