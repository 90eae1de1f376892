"""A program that an account's service manager keeps running: a systemd user unit, or a launchd agent.

The program is stopped before its file changes and started afterwards. So whatever runs, runs as the file says, and a
run that is killed leaves nothing worse than a stopped program, which the next run or login starts.
"""

from __future__ import annotations

import json
import os
import pwd
import shutil
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from pathlib import Path
from subprocess import CompletedProcess
from typing import NamedTuple

from .._shared import disk
from .._shared.errors import DkgError
from . import file_steps
from .account import Account
from .engine import Action, Plan, Step

# In every file that we write, which tells it from one of the same name that somebody else wrote.
REVISION_VARIABLE = "DKG_FLEET_REVISION"

_COMMAND_SECONDS = 90


_UNLOAD_SECONDS = 60


class UnitName(NamedTuple):
    name: str  # systemd's, without .service
    label: str  # launchd's


@dataclass(frozen=True)
class Unit:
    description: str
    command: Sequence[str]  # an absolute path first: a manager has nothing of the developer's PATH
    revision: str  # of the program; another one restarts it
    environment: Mapping[str, str] = field(default_factory=dict)
    may_exit: bool = False  # whether an exit with 0 is a wish to stay stopped, as after `dkg stop`
    stop_seconds: int = 10

    @property
    def variables(self) -> dict[str, str]:
        return {**self.environment, REVISION_VARIABLE: self.revision}


class UnitState(Enum):
    RUNNING = "running"
    FAILING = "failing"  # it has ended, and the manager is about to start it again
    STOPPED = "stopped"
    NEXT_LOGIN = "next_login"  # the manager does not run now
    NO_MANAGER = "no_manager"


class Manager(ABC):
    """One unit's place in the manager. Making one reads nothing."""

    file: Path
    link: Path | None = None  # to the file, for a manager that starts only linked units at login
    log: Path | None = None  # for a manager that keeps none
    folders: Sequence[Path]  # that may have to be made, parents first
    where_logs_are: str

    def __init__(self, account: Account, name: UnitName) -> None:
        self.account, self.name = account, name

    @abstractmethod
    def render(self, unit: Unit) -> bytes: ...

    @abstractmethod
    def state(self) -> UnitState: ...

    @abstractmethod
    def why_not_running(self, state: UnitState) -> str:
        """For NEXT_LOGIN and NO_MANAGER: the cause, and what happens when."""

    @abstractmethod
    def start(self) -> None:
        """With the file as it is now."""

    @abstractmethod
    def stop(self) -> None:
        """Returns once the program has ended."""

    @abstractmethod
    def forget(self) -> None:
        """After the file has gone."""

    @abstractmethod
    def outlives_logout(self) -> bool: ...


def run(
    command: Sequence[str], environment: Mapping[str, str] | None = None, *, advice: str | None = None
) -> subprocess.CompletedProcess[str]:
    """With `advice`, a failure is an error that ends in it."""
    name = f"`{' '.join(command)}`"
    try:
        # AnsibleModule.run_command has no time limit.
        done = subprocess.run(  # pylint: disable=ansible-bad-function
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            errors="replace",
            timeout=_COMMAND_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise DkgError(f"{name} did not end within {_COMMAND_SECONDS} seconds. Run again once it does.") from None
    if done.returncode and advice:
        raise DkgError(f"{name} exited with {done.returncode}: {' '.join(done.stderr.split())!r}. {advice}")
    return done


_STATES = {"active": UnitState.RUNNING, "reloading": UnitState.RUNNING, "activating": UnitState.FAILING}


class Systemd(Manager):
    def __init__(self, account: Account, name: UnitName) -> None:
        super().__init__(account, name)
        self._unit = f"{name.name}.service"
        folder = account.home / ".config" / "systemd" / "user"
        self.file = folder / self._unit
        self.link = folder / "default.target.wants" / self._unit  # all that `systemctl enable` makes
        self.folders = (folder.parent.parent, folder.parent, folder, self.link.parent)
        self.where_logs_are = f"`journalctl --user -u {name.name}`"

    def render(self, unit: Unit) -> bytes:
        program, *arguments = unit.command
        lines = [
            "# Written by dkg.fleet, which undoes any edit. `systemctl --user edit` makes one that lasts.",
            "[Unit]",
            f"Description={unit.description}",
            "",
            "[Service]",
            "Type=exec",  # `simple` reports success for a program that cannot be run
            f"ExecStart={' '.join(map(_quoted, [program, *(word.replace('$', '$$') for word in arguments)]))}",
            *(f"Environment={_quoted(f'{key}={value}')}" for key, value in unit.variables.items()),
            f"Restart={'on-failure' if unit.may_exit else 'always'}",
            "RestartSec=3",  # slow enough never to reach the start limit, after which systemd gives up
            "KillMode=mixed",
            f"TimeoutStopSec={unit.stop_seconds}",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return "".join(f"{line}\n" for line in lines).encode()

    def state(self) -> UnitState:
        if not shutil.which("systemctl"):
            return UnitState.NO_MANAGER
        if self._runtime_dir() and not (shown := self._systemctl("show", "-p", "ActiveState", self._unit)).returncode:
            return _STATES.get(shown.stdout.strip().partition("=")[2], UnitState.STOPPED)
        return UnitState.NEXT_LOGIN if os.path.isdir("/run/systemd/system") else UnitState.NO_MANAGER

    def why_not_running(self, state: UnitState) -> str:
        if state is UnitState.NEXT_LOGIN:
            return f"{self.account.name} is not logged in, so {self._unit} starts at their next login."
        return (
            f"systemd does not run here, so nothing starts {self._unit}. On WSL2, put `systemd=true` under `[boot]` "
            "in /etc/wsl.conf and restart WSL; it then starts at each login."
        )

    def start(self) -> None:
        advice = f"See {self.where_logs_are}."
        self._systemctl("daemon-reload", advice=advice)
        self._systemctl("start", self._unit, advice=advice)

    def stop(self) -> None:
        self._systemctl("stop", self._unit, advice=f"See {self.where_logs_are}.")

    def forget(self) -> None:
        self._systemctl("daemon-reload")
        self._systemctl("reset-failed", self._unit)  # fails for a unit that never did

    def outlives_logout(self) -> bool:
        return Path("/var/lib/systemd/linger", self.account.name).exists()

    def _systemctl(self, *arguments: str, advice: str | None = None) -> CompletedProcess[str]:
        # Nothing else of ours: under SYSTEMD_OFFLINE, for one, `start` does nothing and succeeds.
        environment = {"PATH": os.pathsep.join(os.get_exec_path()), "XDG_RUNTIME_DIR": self._runtime_dir() or ""}
        return run(["systemctl", "--user", *arguments], environment, advice=advice)

    def _runtime_dir(self) -> str | None:
        """`become` sets none, or leaves the login account's. The usual one serves only the account's usual home."""
        uid = os.geteuid()
        candidates = [os.environ.get("XDG_RUNTIME_DIR", "")]
        with suppress(KeyError, OSError):
            if self.account.home.samefile(pwd.getpwuid(uid).pw_dir):
                candidates.append(f"/run/user/{uid}")
        return next((path for path in candidates if os.path.isdir(path) and os.stat(path).st_uid == uid), None)


def _quoted(word: str) -> str:
    """systemd reads JSON's escapes, and takes % for a specifier even in quotes."""
    return json.dumps(word.replace("%", "%%"), ensure_ascii=False)


class Launchd(Manager):
    def __init__(self, account: Account, name: UnitName) -> None:
        super().__init__(account, name)
        library = account.home / "Library"
        self.file = library / "LaunchAgents" / f"{name.label}.plist"
        self.log = library / "Logs" / f"{name.name}.log"
        self.folders = (library, self.file.parent, self.log.parent)
        self.where_logs_are = str(self.log)
        self._domain = f"gui/{os.geteuid()}"
        self._service = f"{self._domain}/{name.label}"

    def render(self, unit: Unit) -> bytes:
        import plistlib  # with its XML parser, too dear to import in every run

        return plistlib.dumps(
            {
                "Label": self.name.label,
                "ProgramArguments": list(unit.command),
                "EnvironmentVariables": unit.variables,
                "WorkingDirectory": str(self.account.home),
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False} if unit.may_exit else True,
                "ExitTimeOut": unit.stop_seconds,
                "StandardOutPath": str(self.log),
                "StandardErrorPath": str(self.log),
            }
        )

    def state(self) -> UnitState:
        """Loaded counts as running: launchctl says more only in text that is no interface."""
        if _knows(self._service):
            return UnitState.RUNNING
        return UnitState.STOPPED if _knows(self._domain) else UnitState.NEXT_LOGIN

    def why_not_running(self, state: UnitState) -> str:
        return f"{self.account.name} is not logged in at the desktop, so {self.name.label} starts at their next login."

    def start(self) -> None:
        advice = "If it is switched off under Login Items in System Settings, switch it on."
        run(["launchctl", "bootstrap", self._domain, str(self.file)], advice=advice)

    def stop(self) -> None:
        run(["launchctl", "bootout", self._service])  # it can return, even with an error, while the program is ending
        deadline = time.monotonic() + _UNLOAD_SECONDS
        while _knows(self._service):
            if time.monotonic() > deadline:
                raise DkgError(f"launchd did not unload {self._service} within {_UNLOAD_SECONDS} seconds. Run again.")
            time.sleep(0.1)

    def forget(self) -> None:
        """Unloading has done that."""

    def outlives_logout(self) -> bool:
        return False


def _knows(target: str) -> bool:
    return run(["launchctl", "print", target]).returncode == 0


_LOADED = (UnitState.RUNNING, UnitState.FAILING)


def manager_for(account: Account, name: UnitName) -> Manager:
    return (Launchd if sys.platform == "darwin" else Systemd)(account, name)


@dataclass(frozen=True)
class InstalledUnit:
    manager: Manager
    content: bytes | None
    is_masked: bool
    link_target: str | None
    existing: frozenset[Path]  # of the manager's folders, link and log
    state: UnitState | None  # None if it was not asked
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
            return Plan(problems=[problem], result={"state": UnitState.STOPPED.value, "outlives_logout": False})
        if self.content is not None and not self.is_installed:
            raise DkgError(
                f"{manager.file} was not written by dkg.fleet. Stop that service, move it away and run again."
            )
        must_stop = self.state in _LOADED and (restart or content != self.content)
        must_start = must_stop or self.state is UnitState.STOPPED
        plan = Plan(steps=[self._stop()] if must_stop else [])
        plan.steps += self._files(content)
        if must_start:
            plan.steps.append(Step(f"start {manager.file.stem}", [manager.start, confirm]))
        state = UnitState.RUNNING if must_start else self.state or UnitState.STOPPED
        if state is UnitState.FAILING:
            plan.problems.append(f"{manager.file.stem} keeps ending. See {manager.where_logs_are}.")
        elif state is not UnitState.RUNNING:
            (plan.notes if state is UnitState.NEXT_LOGIN else plan.problems).append(manager.why_not_running(state))
        plan.result = {"state": state.value, "outlives_logout": self.outlives_logout}
        return plan

    def absent(self) -> Iterator[Step]:
        if not self.is_installed:
            return
        manager = self.manager
        if self.state in _LOADED:
            yield self._stop()
        yield from (file_steps.remove(path) for path in (manager.link, manager.log) if path and path in self.existing)
        forget = [manager.forget] if self.state in (*_LOADED, UnitState.STOPPED) else []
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
