"""The verbatim copy of the developer's file, made before our first edit and kept after removal."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .._shared import disk
from .._shared.clock import unix_ms
from .._shared.errors import DkgError
from .account import Account
from .engine import Step
from .user_file import SIZE_LIMIT


class Backup(NamedTuple):
    path: Path | None = None  # None if there is no such file
    content: bytes | None = None

    @classmethod
    def at(cls, path: Path | None) -> Backup:
        if path is None or not os.path.lexists(path):
            return cls()
        with suppress(DkgError):
            return cls(path, disk.read(path, SIZE_LIMIT))
        return cls(path)

    @classmethod
    def newest(cls, original: Path) -> Backup:
        """With the state lost, the best that there is."""
        paths = filter(None, (recorded_path(original, name) for name in disk.names_in(original.parent)))
        return cls.at(max(paths, key=lambda path: int(path.suffix[1:]), default=None))


def recorded_path(original: Path, recorded: object) -> Path | None:
    """Only the name is taken from a record: the home may have moved since."""
    name = Path(str(recorded)).name
    return original.parent / name if re.fullmatch(rf"{re.escape(original.name)}\.bak\.\d+", name) else None


def new_path(original: Path, now: datetime) -> Path:
    return _stamped(original, "bak", now)


def back_up(original: Path, path: Path, content: bytes) -> Step:
    return Step(f"back up {original}", [partial(exclude_from_git, original), partial(disk.write, path, content)])


def keep_rejected(original: Path, content: bytes, now: datetime) -> Step:
    """Before the backup takes the place of a file that no longer parses."""
    keep = partial(disk.write, _stamped(original, "rejected", now), content)
    return Step(
        f"keep the broken {original} as {original.name}.rejected.*", [partial(exclude_from_git, original), keep]
    )


def exclude_from_git(original: Path) -> None:
    """A repository that ignores the original for its credentials would still stage a copy, which has another name."""
    if (path := _lacking_exclusion(original)) and _can_write(path):
        content = disk.read(path) or b""
        content += b"\n" if content and not content.endswith(b"\n") else b""
        disk.make_folder(path.parent)
        disk.write(path, content + _exclusion(original), like=path if path.exists() else None)


def has_stageable_copy(original: Path) -> bool:
    """Such as one that an earlier release made, or one that is older than the repository."""
    path = _lacking_exclusion(original)
    return bool(path and _can_write(path) and any(any(original.parent.glob(one)) for one in _patterns(original)))


def repository_notes(original: Path) -> Iterator[str]:
    if (path := _lacking_exclusion(original)) and not _can_write(path):
        yield (
            f"The backup of {original} goes into a git repository, and {path} cannot be written. "
            f"Add {original.name}.bak.* to its .gitignore."
        )


def _patterns(original: Path) -> list[str]:
    return [f"{original.name}.{kind}.[0-9]*" for kind in ("bak", "rejected")]


def _exclusion(original: Path) -> bytes:
    lines = [f"# Added by dkg.fleet: its copies of {original.name} may hold credentials.", *_patterns(original), ""]
    return "\n".join(lines).encode()


def _lacking_exclusion(original: Path) -> Path | None:
    """The info/exclude of the repository that holds the copies, unless it already lists them."""
    if not (git_dir := _git_dir_of(Path(os.path.realpath(original.parent)))):
        return None
    path = Path(os.path.realpath(git_dir / "info" / "exclude"))
    return None if set(disk.read_text(path).splitlines()).issuperset(_patterns(original)) else path


def _git_dir_of(folder: Path) -> Path | None:
    """A repository above the home is not the developer's."""
    above_home = Path(os.path.realpath(Account.current().home)).parents
    for marker in (path / ".git" for path in (folder, *folder.parents) if path not in above_home):
        if os.path.isdir(marker):
            return marker
        if link := re.match("gitdir: (.+)", disk.read_text(marker)):  # a worktree or a submodule
            git_dir = marker.parent / link[1].strip()
            return git_dir / disk.read_text(git_dir / "commondir").strip() if os.path.isdir(git_dir) else None
    return None


def _can_write(path: Path) -> bool:
    places = {disk.nearest_existing(path), disk.nearest_existing(path.parent)}
    return all(
        os.access(one, os.R_OK) and disk.is_writable(one) and one.stat().st_uid == os.geteuid() for one in places
    )


def _stamped(original: Path, kind: str, now: datetime) -> Path:
    return original.with_name(f"{original.name}.{kind}.{unix_ms(now)}")
