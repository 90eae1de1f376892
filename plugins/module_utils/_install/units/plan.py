"""A unit as steps of a plan.

The program is stopped before its file changes and started afterwards. So whatever runs, runs as the file says, and a
run that is killed leaves nothing worse than a stopped program, which the next run or login starts.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..._engine import file_steps
from ..._engine.account import Account
from ..._engine.steps import Action, Plan, Step
from ..._runtime import disk
from ..._runtime.errors import DkgError
from .launchd import Launchd
from .systemd import Systemd
from .unit import REVISION_VARIABLE, Manager, State, Unit, UnitName

_LOADED = (State.RUNNING, State.FAILING)


def manager_for(account: Account, name: UnitName) -> Manager:
    return (Launchd if sys.platform == "darwin" else Systemd)(account, name)


@dataclass(frozen=True)
class InstalledUnit:
    manager: Manager
    content: bytes | None
    is_masked: bool
    link_target: str | None
    existing: frozenset[Path]  # of the manager's folders, link and log
    state: State | None  # None if it was not asked
    outlives_logout: bool

    @classmethod
    def observe(cls, manager: Manager, *, is_wanted: bool) -> InstalledUnit:
        """Where the unit is neither wanted nor installed, this runs no program."""
        is_masked = os.path.realpath(manager.file) == os.devnull
        is_in_reach = is_wanted or (os.path.isfile(manager.file) and os.access(manager.file, os.R_OK))
        content = disk.read(manager.file) if is_in_reach and not is_masked else None
        paths = [*manager.folders, *filter(None, (manager.link, manager.log))]
        link = manager.link
        return cls(
            manager=manager,
            content=content,
            is_masked=is_masked,
            link_target=os.readlink(link) if link and link.is_symlink() else None,
            existing=frozenset(filter(os.path.lexists, paths)),
            state=manager.state() if is_wanted or _is_ours(content) else None,
            outlives_logout=is_wanted and manager.outlives_logout(),
        )

    @property
    def is_installed(self) -> bool:
        return _is_ours(self.content)

    def present(self, unit: Unit, *, restart: bool = False, confirm: Action = lambda: None) -> Plan:
        """`confirm` waits, after a start, until the program works. The result says how the unit then stands."""
        manager, content = self.manager, self.manager.render(unit)
        if self.is_masked:
            problem = f"{manager.file} is masked. Have the developer run `systemctl --user unmask {manager.file.name}`."
            return Plan(problems=[problem], result={"state": State.STOPPED.value, "outlives_logout": False})
        if self.content is not None and not self.is_installed:
            raise DkgError(
                f"{manager.file} was not written by dkg.fleet. Stop that service, move it away and run again."
            )
        must_stop = self.state in _LOADED and (restart or content != self.content)
        must_start = must_stop or self.state is State.STOPPED
        plan = Plan(steps=[self._stop()] if must_stop else [])
        plan.steps += self._files(content)
        if must_start:
            plan.steps.append(Step(f"start {manager.file.stem}", [manager.start, confirm]))
        state = State.RUNNING if must_start else self.state or State.STOPPED
        if state is State.FAILING:
            plan.problems.append(f"{manager.file.stem} keeps ending. See {manager.where_logs_are}.")
        elif state is not State.RUNNING:
            (plan.notes if state is State.NEXT_LOGIN else plan.problems).append(manager.why_not_running(state))
        plan.result = {"state": state.value, "outlives_logout": self.outlives_logout}
        return plan

    def absent(self) -> Iterator[Step]:
        if not self.is_installed:
            return
        manager = self.manager
        if self.state in _LOADED:
            yield self._stop()
        yield from (file_steps.remove(path) for path in (manager.link, manager.log) if path and path in self.existing)
        forget = [manager.forget] if self.state in (*_LOADED, State.STOPPED) else []
        tidy = [partial(disk.remove_if_empty, folder) for folder in reversed(manager.folders)]
        yield Step(f"remove {manager.file}", [partial(disk.remove, manager.file), *tidy, *forget])

    def _stop(self) -> Step:
        return Step(f"stop {self.manager.file.stem}", [self.manager.stop])

    def _files(self, content: bytes) -> Iterator[Step]:
        manager = self.manager
        folders = [partial(disk.make_folder, folder) for folder in manager.folders if folder not in self.existing]
        if content != self.content:
            yield Step(f"write {manager.file}", [*folders, partial(disk.write, manager.file, content)])
        if manager.link and self.link_target != str(manager.file):
            relink = [partial(disk.remove, manager.link), partial(os.symlink, manager.file, manager.link)]
            yield Step(f"enable {manager.file.stem}", [*folders, *relink])


def _is_ours(content: bytes | None) -> bool:
    return REVISION_VARIABLE.encode() in (content or b"")
