"""The account that the module runs as: its home, and the programs that it has installed."""

from __future__ import annotations

import os
import pwd
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .._shared.errors import DkgError
from .._shared.paths import expanded

# Ansible does not see the PATH that the developer's shell files build.
_IN_HOME = (
    ".npm-global/bin",
    ".cargo/bin",
    ".bun/bin",
    ".volta/bin",
    ".nvm/versions/node/*/bin",
    ".config/nvm/versions/node/*/bin",
    ".local/share/nvm/versions/node/*/bin",
    ".fnm/node-versions/*/installation/bin",
    ".local/share/fnm/node-versions/*/installation/bin",
    "Library/Application Support/fnm/node-versions/*/installation/bin",
    ".asdf/installs/*/*/bin",
    ".local/share/mise/installs/*/*/bin",
    ".local/share/pnpm",
    "Library/pnpm",
)
_ON_SYSTEM = ("/usr/local/bin", "/opt/homebrew/bin")


class Account(NamedTuple):
    name: str
    home: Path

    @classmethod
    def current(cls, expected: str | None = None) -> Account:
        uid = os.geteuid()
        if expected is not None and _uid_of(expected) != uid:
            raise DkgError(
                f"The task runs as {_name_of(uid)}, not as {expected}, so nothing was touched. Make become_user name "
                f"{expected}; ansible_become or ansible_become_user given with -e overrides the role's choice."
            )
        return cls(expected or _name_of(uid), _home_of(uid))

    def expand(self, path: str, what: str) -> Path:
        return expanded(path, self.home, what)


def refuse_root_in(folder: Path) -> None:
    """Root would leave files that the developer cannot use, and would follow links that the developer made."""
    if os.geteuid() != 0:
        return
    resolved = Path(os.path.realpath(folder))
    for path in (folder, *folder.parents, resolved, *resolved.parents):
        if os.path.exists(path) and (uid := path.stat().st_uid) != 0:
            owner = _name_of(uid)
            raise DkgError(
                f"{path} belongs to {owner}, but the task runs as root. "
                f"Run it with become_user: {owner}, or list {owner} in the role's users."
            )


def _home_of(uid: int) -> Path:
    """HOME, which the agents go by, unless it is the login account's and only came along through become."""
    home = Path(os.environ.get("HOME", ""))
    if home.is_absolute():
        switched = uid != 0 or "SUDO_USER" in os.environ
        if not switched or (os.path.exists(home) and home.stat().st_uid == uid):
            return home
    try:
        return Path(pwd.getpwuid(uid).pw_dir)
    except KeyError:
        raise DkgError(f"The account database has no home for uid {uid}. Set HOME for the task.") from None


def _name_of(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def _uid_of(name: str) -> int:
    try:
        return pwd.getpwnam(name).pw_uid
    except KeyError:
        raise DkgError(f"This host has no account named {name}. Take it out of the host's users.") from None


def command_folders(home: Path, own_folders: Sequence[str] = ()) -> list[str | Path]:
    """`own_folders` are those in the home that only one program's installers use."""
    patterns = (".local/bin", *own_folders, *_IN_HOME)
    in_home = (folder for pattern in patterns for folder in sorted(home.glob(pattern), reverse=True))
    return [*os.get_exec_path(), *in_home, *_ON_SYSTEM]


def find_programs(name: str, home: Path, own_folders: Sequence[str] = ()) -> list[Path]:
    """Each install once."""
    programs: dict[Path, Path] = {}
    for folder in command_folders(home, own_folders):
        if found := shutil.which(name, path=str(folder)):
            programs.setdefault(Path(found).resolve(), Path(found))
    return list(programs.values())
