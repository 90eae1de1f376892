"""A launchd agent, in the desktop session."""

from __future__ import annotations

import os
import time

from ..._engine.account import Account
from ..._runtime.errors import DkgError
from .unit import Manager, State, Unit, UnitName, run

_UNLOAD_SECONDS = 60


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

    def state(self) -> State:
        """Loaded counts as running: launchctl says more only in text that is no interface."""
        if _knows(self._service):
            return State.RUNNING
        return State.STOPPED if _knows(self._domain) else State.NEXT_LOGIN

    def why_not_running(self, state: State) -> str:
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
