"""Every install on this machine that the running account can see. Only files of ours are looked at."""

from __future__ import annotations

import os
import pwd
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._engine.account import Account
from .._engine.parallel import Deadline, Probe
from .._runtime import disk
from .._runtime.account_paths import AccountPaths
from .._runtime.connection_file import ConnectionFile

_FIRST_PERSON = 500  # below are the system's accounts, on Linux and on macOS
_HOMES = ("/home", "/Users")
_SECONDS = 5  # a home may be on a server that is down
# Release 1.0.0 keeps no list of an account's agents, so it is found only in their usual folders.
_USUAL = (
    ("prime", ".prime/agent/.dkg-adapter-prime-agent/installed.json"),
    ("hermes", ".hermes/.dkg-adapter-hermes/installed.json"),
    ("hermes", ".hermes/profiles/*/.dkg-adapter-hermes/installed.json"),
)


def find_installs() -> list[dict[str, Any]] | None:
    """None if the homes did not answer in time."""
    return Probe(Deadline(_SECONDS), lambda: installs_of(_accounts()), if_late=None).result()


def installs_of(accounts: Iterable[Account]) -> list[dict[str, Any]]:
    found = {(account.name, *install): None for account in accounts for install in _installs_in(account.home)}
    return [{"user": user, "agent": agent, "profile": profile or None} for user, agent, profile in found]


def _accounts() -> list[Account]:
    """A directory service may not list its accounts, so the owners of the homes are asked for too."""
    entries = {entry.pw_uid: entry for entry in pwd.getpwall()}
    for folder in _HOMES:
        with suppress(OSError):
            for home in Path(folder).iterdir():
                with suppress(OSError, KeyError):
                    entries.setdefault(home.stat().st_uid, pwd.getpwuid(home.stat().st_uid))
    others = (entry for uid, entry in entries.items() if uid >= _FIRST_PERSON and uid != os.geteuid())
    return [Account.current(), *(Account(entry.pw_name, Path(entry.pw_dir)) for entry in others)]


def _installs_in(home: Path) -> Iterator[tuple[str, str]]:
    with suppress(OSError):  # a home that is closed to this account
        for agent, pattern in _USUAL:
            for receipt in sorted(home.glob(pattern)):
                yield agent, receipt.parents[1].name if "*" in pattern else "default" * (agent == "hermes")
        folder = AccountPaths(home).connections
        for name in disk.names_in(folder):
            connection = ConnectionFile.parse(disk.read_object(folder / name, disk.MIB), home)
            if connection and os.path.lexists(connection.state):
                yield connection.role.removesuffix("_adapter"), connection.profile
