"""Storing the turn that a hook says has ended. A host writes its transcript a moment after it calls the hook."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import BinaryIO

from ..settings import Settings
from ..shared.disk import comes_true
from ..shared.text import Json
from . import opencode
from .lines import open_transcript
from .reader import Reader
from .readers import READERS
from .remember import note_transcript, remember_turn, removals_of
from .turns import Turn
from .watch import Watch

_HOSTS_SECONDS, _ANSWER_SECONDS, _CLOSING_SECONDS = 1, 10, 3
_COMPARED_CHARACTERS = 100


def follow(settings: Settings, transcript: str, turn_id: str, answer: str | None) -> Iterator[None]:
    """It yields when the host need wait no longer. `answer` only tells whether the file has caught up.

    Without `turn_id`, it is the last that the hook saw.
    """
    if not comes_true(lambda: os.path.isfile(transcript), _HOSTS_SECONDS):
        yield
        if not comes_true(lambda: os.path.isfile(transcript), _ANSWER_SECONDS):  # a session that is not kept has none
            return
    watch = Watch(settings, transcript)
    prompts, cursor = watch.read()
    with open_transcript(transcript) as stream:
        ending = _Ending(settings, READERS[settings.agent], stream, cursor, prompts, turn_id or "".join(prompts[-1:]))
        if has_caught_up := comes_true(lambda: ending.has_caught_up(answer), _HOSTS_SECONDS):
            ending.store(watch)
        yield
        has_caught_up = has_caught_up or comes_true(lambda: ending.has_caught_up(answer), _ANSWER_SECONDS)
        if not (has_caught_up or ending.last_answer):
            note_transcript(settings, f"{ending.reader.title} {ending.reader.version}".strip())
            return
        ending.store(watch)
        # Another hook may yet send the agent back, and the node should get only the last answer.
        comes_true(ending.is_over, _CLOSING_SECONDS)
        ending.store(watch)
        note_transcript(settings)


FOLLOWERS = {"opencode": opencode.follow}
"""For an agent whose transcript is no such file."""


class _Ending:
    def __init__(
        self, settings: Settings, kind: type[Reader], stream: BinaryIO, cursor: Json, prompts: list[str], turn_id: str
    ) -> None:
        self._settings, self._turn_id, self._was_prompted = settings, turn_id, turn_id in prompts
        self._turns: dict[str, Turn] = {}
        self._removals = removals_of(settings)
        self._cursor, self.reader = cursor, kind.following(stream, cursor, {*prompts, turn_id})

    @property
    def last_answer(self) -> str:
        """Empty until both it and its prompt have been understood."""
        reader = self.reader
        is_asked = reader.header and (self._turn_id in reader.asked or not self._was_prompted)
        return (reader.answers.get(self._turn_id) or reader.answers.get("", "")) if is_asked else ""

    def has_caught_up(self, answer: str | None) -> bool:
        self._read_on()
        is_asked, draft = self._turn_id in self.reader.asked or not self._was_prompted, self.reader.draft
        if answer is None:
            return is_asked and (not draft or draft.is_over)
        if not answer.strip():
            return is_asked
        return bool(self.last_answer) and answer.rstrip().endswith(self.last_answer[-_COMPARED_CHARACTERS:])

    def is_over(self) -> bool:
        self._read_on()
        draft = self.reader.draft
        return not draft or draft.is_over or draft.is_unanswered

    def store(self, watch: Watch) -> None:
        for turn in self._turns.values():
            remember_turn(self._settings, turn)
        self._turns.clear()
        # With no draft, the last prompt may be one that the hook has only noted since, whose turn is yet to be read.
        if self.reader.draft and (cursor := self.reader.cursor) != self._cursor:
            watch.move(cursor, self.reader.asked)
            self._cursor = cursor

    def _read_on(self) -> None:
        self._turns.update((turn.turn_id, turn) for turn in self.reader.turns(self._removals))
