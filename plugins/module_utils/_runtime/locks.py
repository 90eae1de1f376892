"""Kernel locks on folders: they write nothing, and end with the process."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import DkgError


def wait_until(condition: Callable[[], bool], seconds: float, otherwise: str) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise DkgError(otherwise)
        time.sleep(0.003)


@contextmanager
def folder_lock(folder: Path, seconds: float, *, shared: bool = False) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)

    def try_to_take() -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    try:
        wait_until(try_to_take, seconds, f"Another run is still working in {folder}. Wait for it to end and run again.")
        yield
    finally:
        os.close(descriptor)
