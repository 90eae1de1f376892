"""A systemd user unit."""

from __future__ import annotations

import json
import os
import pwd
import shutil
from contextlib import suppress
from pathlib import Path
from subprocess import CompletedProcess

from ..._engine.account import Account
from .unit import Manager, State, Unit, UnitName, run

_STATES = {"active": State.RUNNING, "reloading": State.RUNNING, "activating": State.FAILING}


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

    def state(self) -> State:
        if not shutil.which("systemctl"):
            return State.NO_MANAGER
        if self._runtime_dir() and not (shown := self._systemctl("show", "-p", "ActiveState", self._unit)).returncode:
            return _STATES.get(shown.stdout.strip().partition("=")[2], State.STOPPED)
        return State.NEXT_LOGIN if os.path.isdir("/run/systemd/system") else State.NO_MANAGER

    def why_not_running(self, state: State) -> str:
        if state is State.NEXT_LOGIN:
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
