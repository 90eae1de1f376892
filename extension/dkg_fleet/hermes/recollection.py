"""What a session is reminded of. The store knows what it was given, since the gateway keeps no provider for long."""

from __future__ import annotations

import json
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ..capture.hermes.reader import node_name_of
from ..recall.audience import Answer, Audience
from ..settings import Settings
from ..shared import disk
from ..shared.errors import DkgError
from ..shared.text import Json, as_text
from ..store.forks import Fork
from ..store.recollections import START, anchor_of
from ..sync.waking import wake_if_due

_log = logging.getLogger(__name__)


class Untold(NamedTuple):
    """What has happened to a session's context, and only Hermes' database shows."""

    compaction: int = 0
    """The last that made a system prompt without us, as the gateway's do. It took the digest."""
    answered_at: float = 0
    """An undo or a retry took all since."""
    fork: Fork | None = None
    """With Hermes' own id of the parent."""


class Recollection:
    def __init__(self, settings: Settings, session_id: str, *, has_history: bool) -> None:
        self._settings, self._has_history = settings, has_history
        self._name_of = partial(node_name_of, settings.profile, settings.agent_dir)
        name = self._name_of(session_id)
        self._anchor = anchor_of(settings.name, name)
        self._system_prompts_anchor = f"{self._anchor} system prompt"
        self._audience = Audience(settings, self._anchor, name * has_history, beside=self._system_prompts_anchor)

    def for_system_prompt(self, untold: Untold) -> str:
        """Hermes makes that anew at a session's start, for a branch, and after it has compressed the context."""
        inherited = self._anchor if untold.fork else ""
        system_prompt = Audience(self._settings, self._system_prompts_anchor, beside=inherited)

        def answer() -> Answer:
            self._inherit(untold.fork)
            system_prompt.start_over(was_compacted=False)
            return system_prompt.at_start(with_all_facts=True)

        return self._given(system_prompt, answer)

    def for_prompt(self, prompt: str, untold: Untold) -> str:
        def start() -> Answer:
            if not self._has_history:  # a client of the API may begin anew under the same id
                self._audience.start_over(was_compacted=False)
            elif untold.answered_at:
                self._audience.take_back(untold.answered_at, time.time())
            self._inherit(untold.fork)
            if not self._audience.finds_loss(untold.compaction):
                return Answer(START)
            Audience(self._settings, self._system_prompts_anchor).start_over(was_compacted=False)
            return self._audience.at_start(with_all_facts=True)

        wake_if_due(self._settings.account)
        blocks = [self._given(self._audience, ask) for ask in (start, partial(self._audience.at_prompt, prompt))]
        return "\n".join(filter(None, blocks))

    def with_fix(self, arguments: Json, result: str) -> str | None:
        """A terminal's result, if it shows a failure that was mended before."""
        head, parting, notes = result.partition("\n")  # Hermes may add hints below the JSON
        outcome = disk.load_object(head.encode(errors="replace")) or {}
        has_failed = bool(outcome.get("exit_code"))
        command, output = as_text(arguments.get("command")), as_text(outcome.get("output"))
        block = self._given(self._audience, lambda: self._audience.at_failure(command, output, has_failed=has_failed))
        return json.dumps({**outcome, "memory": block}, ensure_ascii=False) + parting + notes if block else None

    def context_was_compressed(self) -> None:
        try:
            self._audience.start_over(was_compacted=True)
        except DkgError as error:
            _log.warning("What was recalled before the compression is not recalled again: %s", error)

    def _inherit(self, fork: Fork | None) -> None:
        if fork:
            self._audience.inherit(fork._replace(parent=self._name_of(fork.parent)))

    @staticmethod
    def _given(audience: Audience, ask: Callable[[], Answer]) -> str:
        try:
            answer = ask()
        except DkgError as error:
            _log.warning("Nothing was recalled: %s", error)
            return ""
        audience.note(answer)
        return answer.block
