"""A program that an account's service manager keeps running, and what every such manager can do."""

from __future__ import annotations

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from ..._engine.account import Account
from ..._runtime.errors import DkgError

# In every file that we write, which tells it from one of the same name that somebody else wrote.
REVISION_VARIABLE = "DKG_FLEET_REVISION"

_COMMAND_SECONDS = 90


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


class State(Enum):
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
    def state(self) -> State: ...

    @abstractmethod
    def why_not_running(self, state: State) -> str:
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
