"""The background worker of a scratch home."""

import contextlib
import fcntl
import os
import signal

import psutil
from dkg_fleet.shared.errors import DkgError
from dkg_fleet.shared.paths import AccountPaths
from dkg_fleet.store.database import store_of
from dkg_fleet.store.replication import NodeState

from tests.support.agents import wait_for


def is_locked(path):
    with contextlib.suppress(FileNotFoundError, NotADirectoryError), open(path) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def await_worker(home):
    """Until it has ended, or waits for a node that has failed."""
    store = store_of(AccountPaths(home.path), is_read_only=True)

    def is_stuck():
        notes = store.read(lambda tables: tables.notes(NodeState.PREFIX))
        has_trouble = any(value for name, value in notes.items() if name.endswith("trouble"))
        return has_trouble and not is_locked(store.files.folder / "replica.lock")

    wait_for(lambda: not is_locked(store.files.worker_lock) or is_stuck(), "the worker")
    with contextlib.suppress(DkgError):  # the last connection to close removes SQLite's files of a killed process
        is_stuck()


def stop_workers(folder):
    """Of every home below it. One that was left would go on calling a port that another test may get."""
    for path in folder.glob("**/store/worker.lock"):
        wait_for(lambda path=path: _signal(path), "the worker to end")


def _signal(lock):
    if not is_locked(lock):
        return True
    with contextlib.suppress(ValueError, OSError, psutil.Error):
        pid = int(lock.read_text()[:16])
        if "_worker" in psutil.Process(pid).cmdline():
            os.kill(pid, signal.SIGKILL)
    return False
