"""Where adapters are installed, whatever the inventory names. Only files of ours are looked at."""

from __future__ import annotations

import os
import pwd
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .._shared.connections import ConnectionFile
from .._shared.paths import DATA_FOLDER, FALLBACK_DATA_FOLDER, AccountPaths
from .account import Account
from .installed import Layout
from .migrations import UNLISTED_STATE_DIRS
from .probes import Deadline, Probe

_FIRST_PERSON = 500  # below are the system's accounts, on Linux and on macOS
_HOMES = ("/home", "/Users")
_SECONDS = 5  # a home may be on a server that is down


class _Found(NamedTuple):
    agent: str
    profile: str
    state_dir: Path


def installed_in(layout: Layout, more_folders: Iterable[Path] = ()) -> list[str]:
    """Every folder of the account that holds this agent's adapter, or what is left of one."""
    name = layout.state_dir.name
    found = (one.state_dir.parent for one in installs_in(layout.account.home) if one.state_dir.name == name)
    folders = dict.fromkeys([layout.agent_dir, *more_folders, *found])
    return [str(folder) for folder in folders if os.path.lexists(folder / name)]


def find_installs() -> list[dict[str, Any]] | None:
    """In every account that the running one can see into. None if the homes did not answer in time."""
    return Probe(Deadline(_SECONDS), lambda: installs_of(_accounts()), if_late=None).result()


def installs_of(accounts: Iterable[Account]) -> list[dict[str, Any]]:
    found = {
        (account.name, agent, profile): None
        for account in accounts
        for agent, profile, state_dir in installs_in(account.home)
        if os.path.lexists(state_dir / "installed.json")  # upstream's own setup leaves no receipt
    }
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


def installs_in(home: Path) -> Iterator[_Found]:
    with suppress(OSError):  # a home that is closed to this account
        for agent, pattern in UNLISTED_STATE_DIRS:
            for state_dir in sorted(home.glob(pattern)):
                profile = state_dir.parent.name if "*" in pattern else "default" * (agent == "hermes")
                yield _Found(agent, profile, state_dir)
        for data in (DATA_FOLDER, FALLBACK_DATA_FOLDER):
            for connection in ConnectionFile.all_of(AccountPaths(home, home / data)):
                yield _Found(connection.agent, connection.profile, connection.state.parent)
