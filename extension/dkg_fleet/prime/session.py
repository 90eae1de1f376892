"""The memory of one running session."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from ..capture.prime.following import Follower
from ..capture.prime.messages import Message, marker_for, prompt_id, text_of, typed_text_of, without_exit_code
from ..cli.notices import take_notices
from ..cli.table import run_typed
from ..cli.verb import Caller
from ..recall.reminder import Cue, Reminder
from ..settings import Connection, Settings
from ..shared.errors import DkgError
from ..shared.text import Json, as_text
from ..sync.waking import wake

_COMMAND = "/dkg"


class LiveSession:
    def __init__(self, load_settings: Callable[[], Settings], transcript: str) -> None:
        self._load_settings, self._follower = load_settings, Follower(transcript)
        self._reminder = Reminder()
        if settings := self._connected_settings():
            wake(settings.account)

    def recall(self, cues: list[Message], fresh: int = 1) -> list[str | None]:
        """`cues` has the prompts of a request, a compaction's summary, and the results of its commands that failed."""
        settings = self._hook_settings()
        return self._reminder.blocks(settings, list(map(_cue_of, cues)), fresh) if settings and cues else []

    def mark(self, prompt: Message, correlation_id: str) -> Json | None:
        """The entry to add to the transcript for a prompt that came through the bridge."""
        return marker_for(prompt, correlation_id) if self._hook_settings() else None

    def store(self, prompts: list[Message], after: str, is_headless: bool) -> None:
        """`after` says what has ended: a `run`, a `turn` or the `session`."""
        if prompts and (settings := self._connected_settings()):
            self._follower.store(settings, prompts, after, is_headless=is_headless)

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


def _cue_of(message: Message) -> Cue:
    if message.get("role") in ("user", "compactionSummary"):
        return Cue(prompt_id(message), typed_text_of(message), is_compaction=message["role"] != "user")
    name = f"{message.get('timestamp')}-{message.get('toolCallId')}"
    output = without_exit_code(text_of(message))[0]
    return Cue(name, output, as_text(message.get("command")), bool(message.get("hasFailed")))
