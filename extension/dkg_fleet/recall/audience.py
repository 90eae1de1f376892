"""One model's context, and what it is given on each occasion. It reads the store, and notes afterwards what it gave."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..projects import branch_of
from ..settings import Settings
from ..shared.errors import DkgError
from ..store import recollections
from ..store.database import store_of
from ..store.entries import Scope
from ..store.forks import Fork, inherit, parent_to_inherit_from
from ..store.notes import RECALL_WAS_LATE
from ..store.places import TURNS_PLACE
from ..store.recollections import FAILURE, PROMPT, START, Recollection, Shown
from ..store.tables import Tables
from ..store.visibility import scope_of
from .conventions import pinned
from .lines import block_of
from .prompt import PromptRecall
from .resuming import resuming

DEADLINE_SECONDS = 4.0
"""Recall takes a hundredth of this. It is for a machine that is very busy, and less than any host waits."""

_MOST_BYTES = 9000  # that Claude Code and Codex take from a hook


class Answer(NamedTuple):
    occasion: str
    given: Sequence[Recollection] = ()
    lateness: bool | None = None
    """Whether the deadline cut it short, if that has changed since the last time."""

    @property
    def block(self) -> str:
        return block_of(self.occasion, self.given)


class Audience:
    def __init__(
        self,
        settings: Settings,
        anchor: str,
        session: str = "",
        prompts: frozenset[str] = frozenset(),
        beside: str = "",
    ) -> None:
        """What hangs on the anchor, or on the one `beside` it, is in the context. What is given now hangs on the first.

        The model's own turns are in it too: those of the `session`, by the store's name, or those with these `prompts`.
        """
        self._settings, self._store = settings, store_of(settings.account)
        self._anchor, self._session, self._prompts = anchor, session, prompts
        self._beside, self._start_is_due = beside, f"{recollections.COMPACTED}due {anchor}"
        self._seen: list[Recollection] = []

    def has_seen(self, answers: Iterable[Answer]) -> None:
        """These are in the context too, whether or not they have been noted."""
        self._seen += (one for answer in answers for one in answer.given)

    def at_start(self, *, with_all_facts: bool = False) -> Answer:
        """Also after a compaction."""
        from ..capture.cut_off import store_cut_off_turns  # which no prompt should wait for
        from .digest import digest, newest_facts

        settings, branch = self._settings, branch_of(self._settings.cwd, self._settings.home)
        with suppress(DkgError):  # a store that cannot be written to can still be read
            store_cut_off_turns(settings.account, settings.project)

        def work(tables: Tables, scope: Scope, shown: Shown) -> Answer:
            given = pinned(tables, scope, shown)
            left = _MOST_BYTES - len(block_of(START, given).encode())
            given += digest(tables, scope, shown, left // 3, branch) if settings.session_digest else []
            return Answer(START, [*given, *(newest_facts(tables, scope, shown.plus(given)) if with_all_facts else ())])

        return self._read(work)

    def at_prompt(self, prompt: str) -> Answer:
        if not (wish := resuming(prompt)) or (wish.is_bare and self._is_under_way()):
            return self._for_the_words_of(prompt)
        if wish.has_subject:
            return answer if (answer := self._for_the_words_of(prompt)).given else self.at_start()
        return answer if (answer := self.at_start()).given else self._for_the_words_of(prompt)

    def at_failure(self, command: str, output: str, *, has_failed: bool) -> Answer:
        """It `has_failed` by its exit code, which a pipe may have made 0."""
        from ..capture.error_lines import error_lines, shows_a_hidden_failure  # which no prompt should wait for

        if not (has_failed or shows_a_hidden_failure(command, output)):
            return Answer(FAILURE)
        from ..capture.known_secrets import known_secrets
        from ..capture.turns import storable
        from .failure import MOST_LINES, fixes_for

        # A stored error is masked, and so this one has to be.
        error = "\n".join(line[:1000] for line in error_lines(command, output)[:MOST_LINES])
        lines = storable(error, known_secrets(self._settings)).splitlines()
        return self._read(lambda tables, scope, shown: Answer(FAILURE, fixes_for(tables, scope, shown, lines, command)))

    def inherit(self, fork: Fork) -> None:
        """What the session's parent had is in its context too."""
        anchor, settings, deadline = self._anchor, self._settings, time.monotonic() + DEADLINE_SECONDS
        parent = self._store.read(lambda tables: parent_to_inherit_from(tables, anchor, settings.agent, fork), deadline)
        if parent not in ("", self._session) and not self._store.files.is_empty:
            self._store.write(lambda tables: inherit(tables, anchor, settings.name, parent, fork.until), deadline)

    def start_over(self, *, was_compacted: bool) -> None:
        """What it was given has left its context. After a compaction, its own turns until now have too."""

        def work(tables: Tables) -> None:
            recollections.release(tables, self._anchor, was_compacted=was_compacted)

        deadline = time.monotonic() + DEADLINE_SECONDS
        has_any = self._store.read(lambda tables: recollections.shown_under(tables, self._anchor).lines, deadline)
        if has_any or (was_compacted and not self._store.files.is_empty):
            self._store.write(work, deadline)

    def take_back(self, since: float, until: float) -> None:
        """What it was given in that time has left its context."""
        deadline = time.monotonic() + DEADLINE_SECONDS
        if self._store.read(lambda tables: recollections.has_any_between(tables, self._anchor, since, until), deadline):
            self._store.write(
                lambda tables: recollections.release_between(tables, self._anchor, since, until), deadline
            )

    def lose_its_start(self, *, until_a_prompt: bool) -> None:
        """For a host that drops what a session was given at its start, and may take no other before a prompt."""

        def work(tables: Tables) -> None:
            recollections.release_start(tables, self._anchor)
            tables.set_note(self._start_is_due, until_a_prompt)

        if not self._store.files.is_empty:
            self._store.write(work, time.monotonic() + DEADLINE_SECONDS)

    def finds_its_start_due(self) -> bool:
        deadline = time.monotonic() + DEADLINE_SECONDS
        if is_due := bool(self._store.read(lambda tables: tables.note(self._start_is_due), deadline)):
            self._store.write(lambda tables: tables.delete_note(self._start_is_due), deadline)
        return is_due

    def finds_loss(self, compaction: int, rewind: int = 0) -> bool:
        """For a host that tells of neither. Each is where its transcript shows the last one, or 0."""
        compacted, rewound = (f"{recollections.COMPACTED}{kind} {self._anchor}" for kind in ("mark", "rewind"))
        marks, deadline = {compacted: compaction, rewound: rewind}, time.monotonic() + DEADLINE_SECONDS

        def new_marks(tables: Tables) -> list[str]:
            return [name for name, mark in marks.items() if mark and tables.note(name) != mark]

        def note_marks(tables: Tables) -> None:
            for name in new_marks(tables):
                tables.set_note(name, marks[name])

        if not (any(marks.values()) and (new := self._store.read(new_marks, deadline))):
            return False
        self.start_over(was_compacted=compacted in new)
        self._store.write(note_marks, deadline)
        return True

    def note(self, answer: Answer, seconds: float = DEADLINE_SECONDS) -> None:
        """If it fails, something may be shown again. Of a session that is not stored, it notes no word or project."""
        if not answer.given and answer.lateness is None:
            return
        settings, is_stored = self._settings, self._is_stored()
        given = answer.given if is_stored else [one._replace(why="") for one in answer.given]

        def work(tables: Tables) -> None:
            project = settings.project if is_stored else ""
            recollections.note_given(tables, self._anchor, settings.name, project, answer.occasion, given)
            if answer.lateness is not None:
                tables.set_note(settings.note_name(RECALL_WAS_LATE), answer.lateness)

        with suppress(DkgError):
            self._store.write(work, time.monotonic() + seconds)

    def _for_the_words_of(self, prompt: str) -> Answer:
        deadline = time.monotonic() + DEADLINE_SECONDS

        def work(tables: Tables, scope: Scope, shown: Shown) -> Answer:
            recall = PromptRecall(tables, scope, shown, prompt, deadline)
            given, was_late = recall.recollections(), bool(tables.note(self._settings.note_name(RECALL_WAS_LATE)))
            return Answer(PROMPT, given, not was_late if recall.is_complete == was_late else None)

        return self._read(work)

    def _is_under_way(self) -> bool:
        def has_turns(tables: Tables) -> bool:
            return bool(self._session) and tables.has_session(TURNS_PLACE, self._session)

        return bool(self._prompts) or self._store.read(has_turns, time.monotonic() + DEADLINE_SECONDS)

    def _read(self, work: Callable[[Tables, Scope, Shown], Answer]) -> Answer:
        def read(tables: Tables) -> Answer:
            scope = scope_of(self._settings)._replace(
                without_session=self._session,
                without_prompts=self._prompts,
                compacted_at=recollections.compacted_at(tables, self._anchor),
            )
            return work(tables, scope, recollections.shown_under(tables, self._anchor, self._beside).plus(self._seen))

        answer = self._store.read(read, time.monotonic() + DEADLINE_SECONDS)
        self.has_seen([answer])
        return answer

    def _is_stored(self) -> bool:
        from ..capture.consent import may_store_turn
        from ..choices import Choices

        with suppress(DkgError):
            return may_store_turn(self._settings, Choices.read(self._settings.account), time.time(), time.time())
        return False
