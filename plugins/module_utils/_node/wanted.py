"""The options of dkg_node, checked."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .._engine.parallel import Deadline
from .._runtime.errors import DkgError
from .config import Settings

STATES = ("configured", "started", "restarted", "stopped", "absent")

_EXACT_VERSION = re.compile(r"\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?", re.ASCII)


@dataclass(frozen=True)
class Wanted:
    state: str
    public_name: str | None
    network: str | None
    port: int | None
    auto_update: bool | None
    cli_version: str | None
    service: bool | None
    linger: bool
    fund: bool
    faucet_url: str
    timeout: float
    port_shared_with: Sequence[str]  # the other accounts that the role gives this port

    def __post_init__(self) -> None:
        Deadline(self.timeout)  # refuses a senseless one
        if self.port is not None and not 0 < self.port < 65536:
            raise DkgError(f"port is {self.port}. Give one from 1 to 65535.")
        if self.public_name is not None and not (self.public_name.strip() and self.public_name.isprintable()):
            raise DkgError("public_name must be one line of text. Give one, or leave it unset.")
        # npm would also take a tag, a range, a folder or a URL, none of which pins anything.
        if self.cli_version is not None and not _EXACT_VERSION.fullmatch(self.cli_version):
            raise DkgError("cli_version must be an exact version, such as 10.0.18. Give one, or leave it unset.")
        if self.cli_version and self.auto_update:
            raise DkgError("auto_update would take the node away from cli_version. Unset one of them.")

    @property
    def must_run(self) -> bool:
        return self.state in ("started", "restarted")

    @property
    def must_not_run(self) -> bool:
        return self.state in ("stopped", "absent")

    @property
    def settings(self) -> Settings:
        return Settings(self.public_name, self.network, self.port, False if self.cli_version else self.auto_update)
