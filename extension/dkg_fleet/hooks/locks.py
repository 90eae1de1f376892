"""Locks by name, for the hooks of one session, which go on after their answers and so overlap."""

from __future__ import annotations

import fcntl
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from ..settings import Settings
from ..shared import disk
from ..shared.errors import DkgError
from ..shared.store_files import StoreFiles


@contextmanager
def locked(settings: Settings, name: str, seconds: float, *, shared: bool = False) -> Iterator[bool]:
    """Whether it got the lock, which is one byte of a file."""

    def try_to_lock() -> bool:
        with suppress(BlockingIOError, PermissionError):
            kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
            fcntl.lockf(descriptor, kind | fcntl.LOCK_NB, 1, zlib.crc32(name.encode()))
            return True
        return False

    with ExitStack() as stack:
        is_locked = False
        with suppress(OSError, DkgError):
            StoreFiles(settings.account.store).make_folder()
            descriptor = os.open(settings.account.store / "recall.lock", os.O_RDWR | os.O_CREAT, disk.PRIVATE_FILE)
            stack.callback(os.close, descriptor)
            is_locked = disk.comes_true(try_to_lock, seconds)
        yield is_locked
