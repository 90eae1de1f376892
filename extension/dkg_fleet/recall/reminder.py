"""What memory adds to Prime Agent's requests. It never enters the history, where a fact would outlive its removal.

A block stays in its place in every later request, so that each starts with the whole of the one before and the model
provider's cache holds. Only a removal changes it.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from ..capture.known_secrets import known_secrets
from ..capture.turns import storable
from ..settings import Settings
from ..shared.errors import DkgError
from ..store.database import store_of
from ..store.recollections import Recollection, given_under
from ..store.tables import Tables
from ..store.visibility import Visibility, scope_of
from ..sync.waking import wake_if_due
from .audience import DEADLINE_SECONDS, Answer, Audience

_BOOKKEEPING_SECONDS = 0.1


class Cue(NamedTuple):
    """A prompt, or the output of a command that may have failed. A compaction counts as a prompt with no text."""

    id: str
    text: str
    command: str | None = None
    has_failed: bool = False
    is_compaction: bool = False

    @property
    def anchor(self) -> str:
        return f"prime {self.id}"


class Reminder:
    def __init__(self) -> None:
        self._answers: dict[str, list[Answer]] = {}  # by the cue's id
        self._as_stored: dict[str, str] = {}
        self._start: str | None = None  # the compaction, or else the first prompt, that the last digest was for

    def blocks(self, settings: Settings, cues: Sequence[Cue], fresh: int) -> list[str | None]:
        """For each cue of a request, the text to put beside it. The model has not yet answered the last `fresh`."""
        try:
            store = store_of(settings.account)
            store.read(partial(self._restore, cues, len(cues) - fresh), time.monotonic() + DEADLINE_SECONDS)
            for place, cue in enumerate(cues):
                if cue.id not in self._answers:
                    self._add(settings, cues[: place + 1])
            store.read(partial(self._drop_removed, settings), time.monotonic() + DEADLINE_SECONDS)
        except DkgError:  # storing the turn tells the developer why
            self._answers = {**{cue.id: [] for cue in cues}, **self._answers}
            return [None for _cue in cues]  # there is no telling what has been removed
        finally:
            wake_if_due(settings.account)
        return ["\n".join(filter(None, (one.block for one in self._answers[cue.id]))) or None for cue in cues]

    def _add(self, settings: Settings, cues: Sequence[Cue]) -> None:
        """For the last. The digest is due again when the context has another start."""
        cue, prompts = cues[-1], [one for one in cues if one.command is None]
        if unseen := [one for one in prompts if one.id not in self._as_stored]:
            secrets = known_secrets(settings)
            self._as_stored |= {one.id: storable(one.text, secrets) for one in unseen}
        own = frozenset(self._as_stored[one.id] for one in prompts if one is not cue or cue.command)
        audience = Audience(settings, cue.anchor, prompts=own)
        audience.has_seen(answer for one in cues[:-1] for answer in self._answers[one.id])
        answers = self._answers[cue.id] = []
        if cue.command is None and self._start != (start := max(prompts, key=lambda one: one.is_compaction).id):
            self._start = start
            answers.append(audience.at_start())
        answers.append(
            audience.at_prompt(cue.text)
            if cue.command is None
            else audience.at_failure(cue.command, cue.text, has_failed=cue.has_failed)
        )
        for answer in answers:  # if that fails, it costs one cache miss should the session be resumed
            audience.note(answer, _BOOKKEEPING_SECONDS)

    def _restore(self, cues: Sequence[Cue], answered: int, tables: Tables) -> None:
        """The blocks that another process gave to a session that has been resumed or forked."""
        for cue in (cue for cue in cues[:answered] if cue.id not in self._answers):
            groups = groupby(given_under(tables, cue.anchor), key=lambda pair: pair[0])
            self._answers[cue.id] = [Answer(occasion, [one for _occasion, one in pairs]) for occasion, pairs in groups]

    def _drop_removed(self, settings: Settings, tables: Tables) -> None:
        visibility, every = Visibility(tables, scope_of(settings)), self._answers.values()
        shown = tables.shown_keys(
            entry.key for some in every for one in some for each in one.given for entry in each.sources
        )

        def stands(recollection: Recollection) -> bool:
            return all(entry.key in shown and visibility.shows(entry) for entry in recollection.sources)

        for answers in every:
            answers[:] = [answer._replace(given=list(filter(stands, answer.given))) for answer in answers]
