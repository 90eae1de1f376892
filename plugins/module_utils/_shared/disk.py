"""Bounded reads, writes that are atomic, synced and private from their first byte, and locks on folders.

Each prompt waits for this module and only reads, so what writing needs is imported late.
"""

from __future__ import annotations

import errno
import fcntl
import json
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import DkgError
from .system import system

MIB = 1024 * 1024
PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
FINDER_FILE = ".DS_Store"
GITIGNORE = ".gitignore"
IGNORE_ALL = b"# Written by dkg.fleet: this folder is private.\n*\n"

_TEMP_PREFIX, _TEMP_SUFFIX = ".dkg-fleet-", ".tmp"


def read(path: Path, limit: int = MIB) -> bytes | None:
    """The file's bytes, or None if there is no such file."""
    try:
        status = path.stat()
        # Opening a named pipe would wait for ever.
        if not stat.S_ISREG(status.st_mode):
            raise DkgError(f"{path} is not a regular file. Move it away and run again.")
        if status.st_size > limit:
            raise DkgError(f"{path} is larger than the limit of {limit // MIB} MiB. Make it smaller and run again.")
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise DkgError(f"Cannot read {path}: {error.strerror}. Let this account read it and run again.") from None


def readable_part(path: Path) -> bytes:
    """For a file that we can do without: empty if it is missing or cannot be read."""
    with suppress(DkgError):
        return read(path) or b""
    return b""


def read_text(path: Path) -> str:
    return readable_part(path).decode("utf-8-sig", "replace")


def read_object(path: Path, limit: int = 64 * MIB) -> dict[str, Any]:
    """For a file that we can do without: empty unless it holds a JSON object."""
    with suppress(DkgError):
        return load_object(read(path, limit)) or {}
    return {}


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def nearest_existing(path: Path) -> Path:
    return next(candidate for candidate in (path, *path.parents) if os.path.lexists(candidate))


def is_writable(path: Path) -> bool:
    """Root may write anywhere, but a missing write bit is a wish that root respects too."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def is_temporary(name: str) -> bool:
    return name.startswith(_TEMP_PREFIX) and name.endswith(_TEMP_SUFFIX)


def fingerprint(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()[:16]


def dump_json(value: Any) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()


def load_object(content: bytes | None) -> dict[str, Any] | None:
    """The JSON object in these bytes, or None if they hold anything else."""
    try:
        value = json.loads(content or b"")
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


@contextmanager
def staged(path: Path, content: bytes | Iterable[bytes], *, like: Path | None = None) -> Iterator[Path]:
    """A complete, synced file beside `path`, ready to be renamed over it. It is private unless it is `like` another."""
    import tempfile

    descriptor, name = tempfile.mkstemp(_TEMP_SUFFIX, _TEMP_PREFIX, path.parent)
    try:
        with open(descriptor, "wb") as stream:
            stream.writelines([content] if isinstance(content, bytes) else content)
            stream.flush()
            if like is not None:
                _copy_permissions(like, name)
            system.sync(descriptor)
        yield Path(name)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(name)


def write(path: Path, content: bytes | Iterable[bytes], *, like: Path | None = None) -> None:
    with staged(path, content, like=like) as temporary:
        rename(temporary, path)


def write_object(path: Path, value: dict[str, Any]) -> None:
    path.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
    write(path, dump_json(value))


def rename(source: Path, destination: Path) -> None:
    os.replace(source, destination)
    sync_folder(destination.parent)


def make_folder(path: Path) -> None:
    path.mkdir(PRIVATE_FOLDER, exist_ok=True)
    sync_folder(path.parent)


def make_ignored_folder(path: Path) -> None:
    """Some people keep an agent's folder or their whole home in git, so a folder of conversations ignores itself."""
    if not os.path.lexists(path / GITIGNORE):
        make_folder(path)
        write(path / GITIGNORE, IGNORE_ALL)


def remove(path: Path) -> None:
    """Delete a file, a link or a whole folder. Links are never followed."""
    import shutil

    with suppress(FileNotFoundError):
        if stat.S_ISDIR(path.lstat().st_mode):
            shutil.rmtree(path)
        else:
            path.unlink()
        sync_folder(path.parent)


def remove_if_empty(folder: Path) -> None:
    """Our own .gitignore does not count, nor what the Finder leaves in each folder that it shows."""
    with suppress(OSError):
        is_ours = read_text(folder / GITIGNORE) == IGNORE_ALL.decode()
        names, litter = names_in(folder), {FINDER_FILE, GITIGNORE} if is_ours else {FINDER_FILE}
        if not folder.is_symlink() and litter.issuperset(names):
            for name in names:
                (folder / name).unlink()
        folder.rmdir()
        sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        system.sync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network file systems cannot sync a folder
            raise
    finally:
        os.close(descriptor)


def _copy_permissions(source: Path, destination: str) -> None:
    group = source.stat().st_gid
    if group != os.stat(destination).st_gid:
        with suppress(PermissionError):  # only a member may hand a file to a group
            os.chown(destination, -1, group)
    system.copy_metadata(source, destination)
    os.utime(destination)


def comes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.003)
    return True


@contextmanager
def folder_lock(folder: Path, seconds: float, *, shared: bool = False) -> Iterator[None]:
    """A kernel lock: it writes nothing, and ends with the process."""
    descriptor = os.open(folder, os.O_RDONLY)

    def try_to_take() -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    try:
        if not comes_true(try_to_take, seconds):
            raise DkgError(f"Another run is still working in {folder}. Wait for it to end and run again.")
        yield
    finally:
        os.close(descriptor)
