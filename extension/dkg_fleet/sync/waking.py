"""Starting the account's one worker. Whoever holds the lock on its file is that worker."""

from __future__ import annotations

import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path

from ..shared import disk
from ..shared.paths import AccountPaths
from ..shared.store_files import StoreFiles

_SECONDS_BETWEEN_LOOKS = 60
_PID_BYTES = _CALL_BYTES = 16
_INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "DKG_HOME")
"""The worker serves every agent and outlives the session that starts it, so it gets none of that one's keys."""


class WorkerLock:
    """The file holds the worker's pid, and then a value that each call for it changes."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def take(self) -> bool:
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def release(self) -> None:
        fcntl.flock(self.descriptor, fcntl.LOCK_UN)

    def sign(self, pid: int) -> None:
        os.pwrite(self.descriptor, f"{pid:<{_PID_BYTES - 1}}\n".encode(), 0)

    def call(self) -> None:
        os.pwrite(self.descriptor, os.urandom(_CALL_BYTES // 2).hex().encode(), _PID_BYTES)

    @property
    def last_call(self) -> bytes:
        return os.pread(self.descriptor, _CALL_BYTES, _PID_BYTES)


def wake(account: AccountPaths) -> None:
    """It waits for nothing, and never fails: the store has the work, and health shows what waits there."""
    release = account.releases / disk.read_text(account.current).strip()
    if not (release / "main.py").is_file():
        return
    with suppress(OSError):
        StoreFiles(account.store).make_folder()
        with open(
            os.open(StoreFiles(account.store).worker_lock, os.O_RDWR | os.O_CREAT, disk.PRIVATE_FILE), "rb"
        ) as file:
            lock = WorkerLock(file.fileno())
            lock.call()
            if lock.take():
                _start(account, release, lock)


def wake_if_due(account: AccountPaths) -> None:
    """For a prompt, which is a reason to look at what others have written to the node."""
    with suppress(OSError):
        if 0 <= time.time() - StoreFiles(account.store).worker_lock.stat().st_mtime < _SECONDS_BETWEEN_LOOKS:
            return
    wake(account)


def _start(account: AccountPaths, release: Path, lock: WorkerLock) -> None:
    """It inherits the lock, so that callers who come meanwhile start no other. A shell makes it nobody's child."""
    import subprocess  # which a prompt seldom needs

    command = ["/bin/sh", release / "run-python.sh", release / "main.py", "_worker", str(lock.descriptor)]
    subprocess.run(  # pylint: disable=ansible-bad-function
        ["/bin/sh", "-c", '"$@" &', "sh", *map(str, command)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[lock.descriptor],
        cwd="/",
        env={**{name: os.environ[name] for name in _INHERITED if name in os.environ}, "HOME": str(account.home)},
        start_new_session=True,
        check=False,
    )
