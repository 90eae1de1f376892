"""Keeps the index up with the node, on a thread that lives only while there is work."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ...settings import Settings
from ...shared.errors import DkgError
from ...store.erased import unfinished_erase
from ...store.index.tables import Tables
from . import status
from .catch_up import SMALL, CatchUp, Progress, known_size, was_checked_lately
from .location import TURNS_PLACE, index_folder, status_of
from .migration import migrate_removals
from .opening import index_of
from .sources import DocumentsSource, RemovalsSource, Source
from .team_source import TeamSource

_REQUEST_SECONDS = 120


class Round:
    """One comparison of some sources with the node."""

    def __init__(self, settings: Settings, sources: Sequence[Source], *, thorough: bool) -> None:
        self.settings, self.sources, self.is_thorough = settings, sources, thorough
        self.small_done, self.done = threading.Event(), threading.Event()
        self.failure: DkgError | None = None


@dataclass
class _Job:
    steps: Iterator[Progress]
    rounds: list[Round]
    is_small: bool
    hides: bool  # without it, the other jobs would bring in what has been removed
    missing: int = 0


class Follower:
    """Small sources go first, so that a removal or a new fact does not wait for years of turns."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._asked: list[Round] = []
        self._open: list[Round] = []
        self._jobs: dict[str, _Job] = {}
        self._is_running = False
        self._step_started = math.inf

    @staticmethod
    def of(settings: Settings) -> Follower:
        return _FOLLOWERS.setdefault(str(index_folder(settings)), Follower())

    @property
    def seconds_in_step(self) -> float:
        return max(0, time.monotonic() - self._step_started)

    def ask(self, settings: Settings, sources: Sequence[Source], *, thorough: bool = False) -> Round:
        """Unless `thorough`, a large source that was compared lately is left alone."""
        places = [source.place for source in sources]
        with self._lock:
            for waiting in self._asked:
                if (waiting.settings, waiting.is_thorough) == (settings, thorough) and places == [
                    source.place for source in waiting.sources
                ]:
                    return waiting
            self._asked.append(Round(settings, sources, thorough=thorough))
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, daemon=True, name="dkg-index").start()
            return self._asked[-1]

    def _run(self) -> None:
        while True:
            with self._lock:
                # A job that is under way asked the node before this round began, so it cannot stand in for it.
                asked = [] if any(job.is_small for job in self._jobs.values()) else self._asked
                self._asked = [] if asked else self._asked
                if not (asked or self._jobs):
                    self._is_running = False
                    return
            self._open += asked
            self._step_started = time.monotonic()
            try:
                for each in asked:
                    self._start(each)
                self._step()
            except Exception as error:  # whatever it is, it must reach the status and free those who wait
                self._fail(self._open, error)
                self._jobs.clear()
            self._step_started = math.inf
            self._announce()

    def _start(self, asked: Round) -> None:
        index, node = index_of(asked.settings), asked.settings.node(_REQUEST_SECONDS)
        for source, is_small in index.read(partial(_due, asked)):
            steps = CatchUp(index, node, source).steps(thorough=asked.is_thorough)
            job = _Job(steps, [], is_small, hides=isinstance(source, RemovalsSource))
            self._jobs.setdefault(source.place, job).rounds.append(asked)

    def _step(self) -> None:
        if not self._jobs:
            return
        place, job = min(self._jobs.items(), key=lambda item: not item[1].is_small)
        # The node may lack what hides a turn, and its origin.
        if unfinished := unfinished_erase(job.rounds[0].settings.account):
            raise DkgError(unfinished)
        try:
            progress = next(job.steps, None)
        except DkgError as error:
            if job.hides or error.status is None:  # without a status, the node or the index is out of reach
                raise
            self._fail(job.rounds, error)
            progress = None
        if progress is None:
            del self._jobs[place]
        else:
            job.is_small, job.missing = job.is_small and progress.missing <= SMALL, progress.missing

    def _fail(self, rounds: Sequence[Round], error: Exception) -> None:
        for each in rounds:
            each.failure = error if isinstance(error, DkgError) else DkgError(f"Its answer was unexpected: {error!r}.")

    def _announce(self) -> None:
        for each in list(self._open):
            jobs = [job for job in self._jobs.values() if each in job.rounds]
            missing = sum(job.missing for job in jobs if job.missing > SMALL)
            if missing:
                about = float(f"{missing:.1g}")
                status_of(each.settings).report(
                    status.BEHIND, f"Recall is behind the node by about {about:,.0f} entries."
                )
            if not jobs:
                stalled = f"Recall may be behind the node. {each.failure}" if each.failure else ""
                status_of(each.settings).report(status.STALLED, stalled)
                if not (each.failure or self._jobs):
                    status_of(each.settings).report(status.BEHIND)
                self._open.remove(each)
            if not any(job.is_small for job in jobs):
                each.small_done.set()
            if not jobs:
                self._finish(each)

    def _finish(self, asked: Round) -> None:
        try:
            if not (asked.failure or self._jobs):
                migrate_removals(asked.settings, asked.settings.node(_REQUEST_SECONDS))
        except DkgError as error:
            asked.failure = error
        finally:
            asked.done.set()


_FOLLOWERS: dict[str, Follower] = {}


def _due(asked: Round, tables: Tables) -> list[tuple[Source, bool]]:
    """The sources to compare now, and whether each is small."""
    due = []
    for source in asked.sources:
        size = known_size(tables, source.place) or 0
        if isinstance(source, DocumentsSource):  # to find them, the node has to pass over the turns
            size += known_size(tables, TURNS_PLACE) or 0
        is_small = size <= SMALL or isinstance(source, (RemovalsSource, TeamSource))  # these hide
        if is_small or asked.is_thorough or not was_checked_lately(tables, source.place):
            due.append((source, is_small))
    return due
