"""A file that belongs to the developer: it may be a link, read-only, or in use by another program."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .._shared import disk
from .._shared.errors import DkgError
from .engine import Diff, Step

SIZE_LIMIT = 16 * disk.MIB


class UnreadableFileError(DkgError):
    pass


class UserFile(NamedTuple):
    path: Path
    target: Path  # where the links lead
    content: bytes | None
    stamp: tuple[int, int] | None  # differs once anybody has written the file or changed its mode
    obstacle: str | None  # why it cannot be edited safely
    mode: int | None
    is_link: bool

    @classmethod
    def observe(cls, path: Path) -> UserFile:
        target = Path(os.path.realpath(path))
        status = None
        with suppress(OSError):  # reading says what is wrong
            status = target.stat()
        try:
            content = disk.read(path, SIZE_LIMIT)
        except DkgError as error:
            raise UnreadableFileError(str(error)) from None
        stamp = (status.st_ino, status.st_ctime_ns) if status else None
        mode = status.st_mode & 0o777 if status else None
        is_link = target != Path(os.path.realpath(path.parent), path.name)
        return cls(path, target, content, stamp, _obstacle(path, target, status), mode, is_link)

    def edit_step(
        self,
        summary: str,
        edit: Callable[[UserFile], bytes | None],
        *,
        shown: Callable[[bytes], Mapping[str, Any]],
        by_hand: str,
        lock: AbstractContextManager[None] | None = None,
    ) -> Step:
        """`edit` runs now, so that it can refuse before any write, and again under `lock` if the file has changed.

        `shown` picks our keys out of a content, for the diff. `by_hand` is the advice if the file cannot be edited.
        """

        def checked_edit(current: UserFile) -> bytes | None:
            if current.obstacle:
                raise DkgError(f"Cannot edit {self.path}: {current.obstacle}. {by_hand} yourself, and run again.")
            return edit(current)

        planned = checked_edit(self)
        diff = Diff(str(self.path), shown(self.content or b""), shown(planned or b""))
        return Step(summary, [partial(self._rewrite, planned, checked_edit, lock or nullcontext())], diff)

    def _rewrite(
        self, planned: bytes | None, redo: Callable[[UserFile], bytes | None], lock: AbstractContextManager[None]
    ) -> None:
        """Store `planned`, where None deletes the file. If the file has changed, store what `redo` makes of it.

        The slow part, writing and syncing, comes before the lock, which as a rule covers one read and one rename.
        """
        with ExitStack() as cleanup:
            temporary = self._stage(planned, cleanup)
            with lock:
                current = UserFile.observe(self.path)
                if current != self:
                    temporary = current._stage(redo(current), cleanup)
                if temporary is None:
                    current.target.unlink(missing_ok=True)
                else:
                    os.replace(temporary, current.target)
        disk.sync_folder(current.target.parent)

    def _stage(self, content: bytes | None, cleanup: ExitStack) -> Path | None:
        if content is None:
            return None
        like = self.target if self.target.exists() else None
        return cleanup.enter_context(disk.staged(self.target, content, like=like))


def refuse_oversize(path: Path, content: bytes) -> None:
    """An edit must not make a file that a later run could not read, and so could not undo."""
    if len(content) > SIZE_LIMIT:
        raise DkgError(f"{path} would grow past the limit of {SIZE_LIMIT // disk.MIB} MiB. Make it smaller first.")


def _obstacle(path: Path, target: Path, status: os.stat_result | None) -> str | None:
    if status is None:
        return f"it is a link to {target}, which does not exist" if path.is_symlink() else None
    if not disk.is_writable(target.parent):
        return f"the folder {target.parent} is read-only"
    if not disk.is_writable(target):
        return f"{target} is read-only"
    if status.st_uid != os.geteuid():
        return f"{target} belongs to another account, which become_user would have to name"
    if status.st_nlink > 1:
        return "it has a second name (a hard link), which an atomic write would cut off"
    return None
