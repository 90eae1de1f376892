"""The account's one background worker. It lives only while something waits for a node."""

from __future__ import annotations

import os
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..capture.turns import RETRY_SECONDS
from ..memory import Memory
from ..shared import disk
from ..shared.errors import DkgError, NodeUnavailableError
from ..shared.paths import AccountPaths
from ..store.database import BusyError
from ..store.notes import TEAM_UNSENT
from ..store.replication import Outbox
from ..store.tables import Tables
from .backlog import Backlog
from .passes import run_pass
from .waking import WorkerLock, wake

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 1, 15
_LONGEST_RETRY_AFTER_SECONDS = 300
_MOST_TRIES_AWAITED = 4  # of a write that the node refuses; later ones come with later passes
_TICK_SECONDS = 0.2
_NICENESS = 5


class Worker:
    def __init__(self, account: AccountPaths, lock: WorkerLock) -> None:
        self._account, self._lock, self._release = account, lock, disk.read_text(account.current)
        self._pause = FIRST_RETRY_SECONDS

    def run(self) -> None:
        while self._is_wanted():
            self._lock.sign(os.getpid())
            call = self._lock.last_call
            if (wait := self._pass()) is not None:
                self._sleep(*wait, call)
                continue
            # A call that came before the lock was free has started nobody.
            self._lock.release()
            if self._lock.last_call == call or not self._lock.take():
                return
        self._lock.release()
        if self._is_installed():  # another release has taken over
            wake(self._account)

    def _pass(self) -> tuple[float, float] | None:
        """The least and the most seconds until the next one, if that is needed."""
        memory = Memory.of(self._account)
        memory = replace(memory, agents=memory.connected)
        try:
            failures = run_pass(memory) if memory.agents else []
            due = memory.store.read(partial(self._next_due, memory, failures))
        except BusyError:
            return 0, FIRST_RETRY_SECONDS
        except DkgError:  # the store cannot be used, which whoever uses it next is told
            return None
        if due is None:
            return None
        asked = max((getattr(failure, "retry_after", 0) for failure in failures), default=0)
        pause, self._pause = (
            self._pause,
            min(2 * self._pause, LONGEST_RETRY_SECONDS) if failures else FIRST_RETRY_SECONDS,
        )
        return min(asked, _LONGEST_RETRY_AFTER_SECONDS), max(
            pause if failures else 0, min(due - time.time(), RETRY_SECONDS)
        )

    def _next_due(self, memory: Memory, failures: list[DkgError], tables: Tables) -> float | None:
        """No waiting helps against an asset that was sealed."""
        may_pass = not failures or any(failure.status != 409 for failure in failures)
        times = []
        for key in memory.nodes if may_pass else ():
            times.append(Outbox(tables).next_due(memory.owners_for(key, tables), _MOST_TRIES_AWAITED))
            times.append(0 if failures and Backlog.of(tables, key, []).deletions else None)
        is_down = any(isinstance(failure, NodeUnavailableError) for failure in failures)
        times.append(0 if is_down and tables.notes(TEAM_UNSENT) else None)
        return min((one for one in times if one is not None), default=None)

    def _sleep(self, least: float, most: float, call: bytes) -> None:
        """A new turn cuts it short, but not the wait that the node has asked for."""
        started = time.monotonic()
        while self._is_wanted():
            time.sleep(_TICK_SECONDS)
            waited = time.monotonic() - started
            if waited >= least and (waited >= most or self._lock.last_call != call):
                return

    def _is_wanted(self) -> bool:
        return self._is_installed() and disk.read_text(self._account.current) == self._release

    def _is_installed(self) -> bool:
        return self._account.current.exists() and os.fstat(self._lock.descriptor).st_nlink > 0


def main() -> None:
    """The argument is the descriptor of the lock, which is held already."""
    os.nice(_NICENESS)
    Worker(AccountPaths(Path.home()), WorkerLock(int(sys.argv[2]))).run()
