"""Storing the turns of a running session from its transcript, when its extension says that something has ended."""

from __future__ import annotations

import os
from functools import partial

from ...settings import Settings
from ...shared.text import as_text
from ..damage import Damage
from ..lines import open_transcript, version_in
from ..remember import note_transcript, remember_turn, removals_of
from .exchanges import Exchange, exchanges_in
from .messages import Entry, Message, message_in, prompt_id
from .places import Source
from .sub_agents import SubAgents
from .transcript import NotATranscriptError, Transcript


class Follower:
    def __init__(self, path: str) -> None:
        self._path = path
        self._done: dict[str, float] = {}  # by prompt id: when each of the latest turns had ended

    def store(self, settings: Settings, prompts: list[Message], after: str, *, is_headless: bool) -> None:
        """Only the latest `prompts` make a turn, so a session that is resumed brings in none of its past."""
        if not os.path.isfile(self._path):
            return
        asked = {prompt_id(prompt): prompt for prompt in prompts}
        self._done = {key: ended_at for key, ended_at in self._done.items() if key in asked}
        with open_transcript(self._path) as stream:
            try:
                transcript = Transcript(Source(self._path, 0, 0), stream, Damage())
                exchanges, sub_agents = self._exchanges(transcript, asked, removals_of(settings)), SubAgents(transcript)
            except NotATranscriptError:
                exchanges = []
            if settings.has_hooks and after == "run":
                note_transcript(settings, None if exchanges else f"Prime Agent {version_in(stream)}".strip())
            for one in exchanges:
                may_go_on = one is exchanges[-1] and _may_go_on(one, after)
                if self._done.get(one.prompt_id) != one.ended_at and settings.has_hooks and not one.was_called_off:
                    entry_at = partial(_as_typed, transcript, asked)
                    turn = one.turn(entry_at, transcript.header.id, one.correlation_id or one.prompt_id)
                    turn = sub_agents.add_work(turn, one)
                    remember_turn(settings, turn._replace(may_go_on=may_go_on, is_headless=is_headless))
                self._done[one.prompt_id] = 0 if may_go_on else one.ended_at

    def _exchanges(self, transcript: Transcript, asked: dict[str, Message], removals: list[float]) -> list[Exchange]:
        """From the last one that is done with, since that may go on."""
        first = next((one for one in reversed(asked) if self._done.get(one)), next(iter(asked)))

        def is_start(_offset: int, entry: Entry) -> bool:
            found = prompt_id(message_in(entry) or {})
            # The transcript may be ahead of a request that has had to wait.
            return found == first or (found not in asked and _time_of(message_in(entry)) <= _time_of(asked[first]))

        return [one for one in exchanges_in(transcript.back_to(is_start), removals) if one.prompt_id in asked]


def _time_of(prompt: Message | None) -> int:
    timestamp = (prompt or {}).get("timestamp")
    return timestamp if isinstance(timestamp, int) else 0


def _may_go_on(last: Exchange, after: str) -> bool:
    if after == "session" and last.is_running:
        last.stop_reason = "aborted"
    return (after == "run" and last.may_be_retried) or (after != "session" and last.may_be_taken_up)


def _as_typed(transcript: Transcript, asked: dict[str, Message], offset: int) -> Entry:
    """Only the running session knows what was typed for a template."""
    entry = transcript.entry_at(offset)
    message = message_in(entry) or {}
    typed = message.get("role") == "user" and as_text(asked.get(prompt_id(message), {}).get("typed"))
    return {**entry, "message": {**message, "typed": typed}} if typed else entry
