"""Keeping out of the way of other writers: a second run of ours, and the agent itself."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from .._shared.disk import comes_true, folder_lock
from .._shared.errors import DkgError, Fault

# Longer than it takes for the lock of a dead agent to go stale.
PATIENCE_SECONDS = 12.0

_AGENT_STALE_SECONDS = 10.0
_OUR_STALE_SECONDS = 1.0
# The lock has to stay an empty folder, so only its mode can say that we made it.
_OUR_MODE = 0o500


@contextmanager
def one_run_at_a_time(*folders: Path) -> Iterator[None]:
    """Exclude other runs from `folders`, with kernel locks: they write nothing and end with the process.

    A folder may not exist yet. So the deepest one on the way there is locked exclusively, and those above it shared.
    """
    while True:
        with ExitStack() as stack:
            try:
                locks = _locks_for(folders)
                for path, is_shared in locks.values():
                    stack.enter_context(folder_lock(path, PATIENCE_SECONDS, shared=is_shared))
                # The run that we waited for may have created or removed some of them.
                if _locks_for(folders) != locks:
                    continue
            except FileNotFoundError:
                continue
            yield
            return


def _locks_for(folders: Iterable[Path]) -> dict[tuple[int, int], tuple[Path, bool]]:
    """By device and inode, since a second lock on a folder that has two names would wait for the first."""
    ways = [[path for path in (*reversed(folder.parents), folder) if _is_our_folder(path)] for folder in folders]
    inodes = {path: ((status := path.stat()).st_dev, status.st_ino) for way in ways for path in way}
    exclusive = {inodes[way[-1]] for way in ways if way}
    return {inode: (path, inode not in exclusive) for path, inode in sorted(inodes.items())}


def _is_our_folder(path: Path) -> bool:
    return os.path.isdir(path) and os.access(path, os.R_OK) and path.stat().st_uid == os.geteuid()


class FolderLock(NamedTuple):
    """A lock as Node's proper-lockfile takes it: an empty folder, which anybody may remove once it is stale."""

    path: Path

    def __enter__(self) -> None:
        if not comes_true(self._try_to_take, PATIENCE_SECONDS):
            raise DkgError(self.still_held)

    def __exit__(self, *_exception: object) -> None:
        with suppress(FileNotFoundError):
            self.path.rmdir()

    @property
    def still_held(self) -> str:
        return (
            f"The lock {self.path} stayed held for {PATIENCE_SECONDS:.0f} seconds. "
            "Close the program that holds it, or remove the lock if none does, and run again."
        )

    @property
    def jam(self) -> Fault:
        return Fault(f"The lock {self.path} is a file, so the agent cannot read its settings.", "Remove that file.")

    def is_held(self) -> bool:
        status = self._status()
        return status is not None and not _is_stale(status)

    def is_left_by_us(self) -> bool:
        status = self._status()
        return status is not None and _is_ours(status)

    def is_jammed(self) -> bool:
        """Nobody ever clears a lock that is not a folder."""
        status = self._status()
        return status is not None and not stat.S_ISDIR(status.st_mode)

    def clear(self) -> None:
        with self:
            pass

    def _status(self) -> os.stat_result | None:
        try:
            return self.path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _try_to_take(self) -> bool:
        try:
            self.path.mkdir(_OUR_MODE)
        except FileExistsError:
            status = self._status()
            # Only a lock that is still there can be stale: one that has just gone may be somebody's again by now.
            if status is not None and _is_stale(status):
                with suppress(OSError):
                    self.path.rmdir()
            return False
        return True


def _is_ours(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and status.st_mode & 0o777 == _OUR_MODE


def _is_stale(status: os.stat_result) -> bool:
    return time.time() - status.st_mtime > (_OUR_STALE_SECONDS if _is_ours(status) else _AGENT_STALE_SECONDS)
