"""What a verb of the developer's command is. `dkg-fleet`, `/dkg` and `hermes dkg` all offer the same ones."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from ..settings import Connection, Settings
from ..shared.errors import DkgError
from ..shared.paths import AccountPaths

if TYPE_CHECKING:
    from ..memory import Memory

PIPE = "-"  # in place of a file


@dataclass(frozen=True)
class Caller:
    command: str  # as the developer typed it
    account: AccountPaths
    cwd: Path
    connections: list[Connection]
    confirm: Callable[[str], bool] | None = None  # asks the developer; None where nobody can be asked
    session: Settings | None = None  # inside an agent: those in force there
    is_standalone: bool = False  # run as dkg-fleet, and not inside an agent

    def pipe(self, *, writing: bool = False) -> BinaryIO:
        """An agent's own input and output are not ours to use."""
        if not self.is_standalone:
            raise DkgError(f"{PIPE} stands for a pipe, which only `{self.account.typed_command}` has.")
        return sys.stdout.buffer if writing else sys.stdin.buffer

    def require_consent(self, lines: list[str], question: str) -> None:
        if self.confirm is None:
            raise DkgError("\n".join([*lines, "Nothing was changed yet. To go ahead, add --yes."]))
        if not self.confirm("\n".join([*lines, question])):
            raise DkgError("Nothing was changed.")

    def settings_of(self, connection: Connection) -> Settings:
        if self.session and self.session.path == connection.config:
            return self.session
        return connection.settings(home=self.account.home, cwd=self.cwd)

    def memory(self) -> Memory:
        from ..memory import Memory  # which not every verb should wait for

        return Memory.of(self.account, self.session)

    def connected_agents(self) -> list[Settings]:
        agents = []
        for connection in self.connections:
            with suppress(DkgError):  # `status` names it
                agents.append(self.settings_of(connection))
        if not (connected := [settings for settings in agents if not settings.is_disconnected]):
            raise DkgError(f"No agent is connected. `{self.command} status` says more.")
        return connected


class Answer(NamedTuple):
    lines: list[str]
    data: Any = None  # for --json
    is_well: bool = True


class Verb(NamedTuple):
    name: str
    about: str
    run: Callable[[Caller, Namespace], Answer]
    declare: Callable[[ArgumentParser], object] = lambda _parser: None
    reads: bool = False  # and so takes --json
