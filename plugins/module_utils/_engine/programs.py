"""Finding a program that the developer has installed."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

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
