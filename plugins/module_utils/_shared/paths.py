"""What an account has once for all its agents, and where a folder lies."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .errors import DkgError

COMMAND = "dkg-fleet"


# The second is for a home whose ~/.local is linked or read-only. extension/dkg-fleet.sh names both too.
DATA_FOLDER, FALLBACK_DATA_FOLDER = f".local/share/{COMMAND}", f".{COMMAND}"


class AccountPaths:
    def __init__(self, home: Path, data: Path | None = None) -> None:
        fallback = home / FALLBACK_DATA_FOLDER
        self.home = home
        self.data = data or (fallback if os.path.isdir(fallback) else home / DATA_FOLDER)  # goes with the last agent

    @property
    def command(self) -> Path:
        return self.home / ".local" / "bin" / COMMAND

    @property
    def connections(self) -> Path:
        return self.data / "agents"

    @property
    def releases(self) -> Path:
        return self.data / "releases"

    @property
    def current(self) -> Path:
        """Holds the name of the release in force, so one rename switches every agent."""
        return self.data / "current"

    @property
    def receipt(self) -> Path:
        return self.data / "installed.json"

    @property
    def store(self) -> Path:
        """It stays if it holds memory."""
        return self.data / "store"

    @property
    def made_config_parent(self) -> Path:
        """An empty file, which is there if we created ~/.config."""
        return self.data / "made-config-parent"

    @property
    def config(self) -> Path:
        """The developer's. It stays."""
        return self.home / ".config" / COMMAND

    @property
    def typed_command(self) -> str:
        """As the developer has to type it. Their PATH is theirs, so we do not add to it."""
        import shlex  # which no prompt should wait for
        import shutil

        return COMMAND if shutil.which(COMMAND) else shlex.quote(str(self.command))


def is_under(path: Path, roots: Iterable[Path]) -> bool:
    """By name, or by what the file system says, which on a Mac ignores case."""
    above = [path, *path.parents]
    return any(root in above or any(is_same(root, folder) for folder in above) for root in roots)


def working_directory() -> Path:
    with suppress(OSError):
        return Path.cwd()
    return Path(os.environ.get("PWD", os.sep))  # it has been deleted


def is_same(one: Path, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return os.path.samefile(one, other)
    return False


def expanded(path: str, home: Path, what: str) -> Path:
    """The absolute path, with `~` as the agents understand it. Links are not resolved."""
    if path == "~" or path.startswith("~/"):
        path = f"{home}{path[1:]}"
    if not os.path.isabs(path):
        raise DkgError(f"{what} is {path!r}. Give an absolute path, or one that starts with ~/.")
    return Path(os.path.normpath(path))
