"""The folders around our files: which are missing, whether we may write there, and what earlier runs left there."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .._shared import disk
from .._shared.errors import DkgError
from . import backups, file_steps
from .engine import Step
from .file_steps import Tree


class AgentFolder(NamedTuple):
    agent_dir: Path
    obstacle: str | None
    leftovers: list[Path]
    stageable_originals: list[Path]  # the developer's files whose backups git would stage

    @classmethod
    def observe(cls, agent_dir: Path, edited: Sequence[Path], ours: Iterable[Tree]) -> AgentFolder:
        targets = (Path(os.path.realpath(path)) if os.path.islink(path) else path for path in edited)
        folders = sorted({agent_dir, *(path.parent for path in targets)})
        readable = (folder for folder in folders if os.access(folder, os.R_OK))
        paths = [folder / name for folder in readable for name in disk.names_in(folder)]
        paths += (path for tree in ours for path in tree)
        leftovers = [path for path in paths if disk.is_temporary(path.name)]
        originals = list(filter(backups.has_stageable_copy, edited))
        return cls(agent_dir, obstacle_to_writing_in(agent_dir), leftovers, originals)

    def require_writable(self) -> None:
        if self.obstacle:
            raise DkgError(
                f"Cannot write in {self.agent_dir}: {self.obstacle}. Nothing was changed. "
                "Make it a folder that this account can write, or check the folder's option and become_user."
            )

    def tidy_up(self) -> Iterator[Step]:
        removals = map(file_steps.remove, self.leftovers)
        yield from file_steps.merged("remove the temporary files of a killed run", removals)
        for original in self.stageable_originals:
            yield Step(f"keep the backups of {original} out of git", [partial(backups.exclude_from_git, original)])


def missing_folders(*places: Path) -> list[Path]:
    """On the way to these places, outermost first."""
    return sorted({folder for place in places for folder in place.parents if not os.path.lexists(folder)})


def obstacle_to_writing_in(folder: Path) -> str | None:
    nearest = disk.nearest_existing(folder)
    if not nearest.is_dir():
        return f"{nearest} is not a folder"
    return None if disk.is_writable(nearest) else f"{nearest} is read-only"
