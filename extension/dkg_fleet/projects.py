"""Which project a folder belongs to. Git's files are read directly, since a prompt must not wait for a process."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .shared import disk
from .shared.text import well_formed

_MOST_LOCAL_CLONES = 5  # in a chain, which may also be a circle
_SECTION = re.compile(r'\s*\[\s*([\w.-]+)(?:\s+"(.*?)")?\s*\]')
_URL_SETTING = re.compile(r'\s*url\s*=((?:"[^"]*"|[^"#;])*)', re.IGNORECASE)
_URL = re.compile(r"[A-Za-z][\w+.-]*://(?:.*@)?(?P<host>\[.*?\]|[^/:]+)(?::\d*)?/(?P<path>[^?#]*)")
_SCP_ADDRESS = re.compile(r"(?:[^/]*@)?(?P<host>\[.*?\]|[^/:]+):(?!//)(?P<path>.*)")


class Worktree(NamedTuple):
    root: Path
    main: Path  # the main worktree or, where there is none, the bare repository
    git_dir: Path  # the one that all worktrees of the repository share

    @classmethod
    def at(cls, root: Path) -> Worktree:
        own = _own_git_dir(root)
        shared = _resolved(own / _pointer(own / "commondir"))
        if shared == own:
            return cls(root, root, shared)
        return cls(root, shared.parent if shared.name in (".git", ".bare") else shared, shared)

    @property
    def project(self) -> str:
        """A clone of a folder on this machine belongs to that folder's project."""
        worktree = self
        for _clone in range(_MOST_LOCAL_CLONES):
            url = _remote_url(worktree.git_dir)
            if found := not url.startswith("file://") and (_URL.match(url) or _SCP_ADDRESS.match(url)):
                return f"{found['host'].lower()}/{found['path'].strip('/').removesuffix('.git').rstrip('/')}"
            if not url:
                break
            source = _resolved(worktree.main / url.removeprefix("file://"))
            source = source.parent if source.name == ".git" else source
            worktree = Worktree.at(source) if os.path.exists(source / ".git") else Worktree(source, source, source)
        return well_formed(str(worktree.main))


def worktrees_around(folder: Path, home: Path) -> Iterator[Worktree]:
    """The innermost first. A home that is a dotfiles repository does not count."""
    folder, home = _resolved(folder), _resolved(home)
    return (Worktree.at(one) for one in (folder, *folder.parents) if one != home and os.path.exists(one / ".git"))


def repository_of(folder: Path, home: Path) -> str:
    """The project of the repository that the folder lies in. Empty outside one."""
    return next((worktree.project for worktree in worktrees_around(folder, home)), "")


def project_of(folder: Path, home: Path) -> str:
    return repository_of(folder, home) or well_formed(str(_resolved(folder)))


def main_folder_of(folder: Path, home: Path) -> Path:
    """The main worktree of its repository, else the folder itself."""
    return next((worktree.main for worktree in worktrees_around(folder, home)), _resolved(folder))


def in_repository(path: str, folder: Path, home: Path) -> str:
    """A path that a session in that folder names, relative to its worktree if it is in there, or else to the folder."""
    real = _resolved(folder)
    root = next((worktree.root for worktree in worktrees_around(real, home)), real)
    return os.path.normpath(real / path.removeprefix(f"{folder}/")).removeprefix(f"{root}/")


def branch_of(folder: Path, home: Path) -> str:
    """Empty outside a repository, and with no branch checked out."""
    for worktree in worktrees_around(folder, home):
        return _pointer(_own_git_dir(worktree.root) / "HEAD").partition("ref: refs/heads/")[2]
    return ""


def is_in_project(stored: str, project: str, home: Path) -> bool:
    """Whether what was stored under that name is the project's. A stored folder may have gained a remote since."""
    return stored == project or (is_folder(stored) and project_of(Path(stored), home) == project)


def is_folder(project: str) -> bool:
    """Rather than a remote's address."""
    return os.path.isabs(project) and "\0" not in project


def _remote_url(git_dir: Path) -> str:
    """Of `origin`, else of the first remote."""
    urls: dict[str, str] = {}
    remote = None
    for line in disk.read_text(git_dir / "config").splitlines():
        if section := _SECTION.match(line):
            remote = section[2] if section[1].lower() == "remote" else None
        if remote and (setting := _URL_SETTING.match(line, section.end() if section else 0)):
            urls.setdefault(remote, re.sub('["\0]', "", setting[1].strip()))
    return urls.get("origin") or next(iter(urls.values()), "")


def _own_git_dir(root: Path) -> Path:
    """In a linked worktree or a submodule, .git is a file that names the folder."""
    return _resolved(root / (_pointer(root / ".git").removeprefix("gitdir: ") or ".git"))


def _pointer(file: Path) -> str:
    return disk.read_text(file).replace("\0", "").strip()


def _resolved(path: Path) -> Path:
    return Path(os.path.realpath(path))
