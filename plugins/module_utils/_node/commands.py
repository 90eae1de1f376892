"""Running `dkg`, `node` and `npm` as the developer, under a time limit."""

from __future__ import annotations

import os
import re
import shutil
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .._setup import redaction
from .._setup.account import Account
from .._shared.address import read_tokens
from .config import managed_home
from .wallets import remember_keys

if TYPE_CHECKING:
    from subprocess import Popen

    from ansible.module_utils.basic import AnsibleModule

PACKAGE = "@origintrail-official/dkg"

_QUOTED_CHARACTERS = 600
# Even a piece of a key, as a parser quotes it from a damaged wallets.json.
_KEY_LIKE = re.compile("[0-9A-Fa-f]{8,}")


class Completed(NamedTuple):
    output: str
    failure: str | None  # fit to be shown, unlike the output


@dataclass(frozen=True)
class Commands:
    module: AnsibleModule
    account: Account
    dkg_home: Path
    bin_dirs: Sequence[Path]

    @classmethod
    def of(cls, module: AnsibleModule) -> Commands:
        account = Account.current(module.params["user"])
        bin_dirs = [account.expand(folder, "A folder in bin_dirs") for folder in module.params["bin_dirs"]]
        return cls(module, account, managed_home(account, module.params["dkg_home"]), bin_dirs)

    @property
    def prefix(self) -> Path:
        """Where npm installs for us: it needs no root, and changes nothing for other accounts."""
        return self.account.home / ".local"

    @property
    def search_path(self) -> str:
        return os.pathsep.join(map(str, [self.prefix / "bin", *self.bin_dirs, *os.get_exec_path()]))

    def find(self, program: str) -> str | None:
        return shutil.which(program, path=self.search_path)

    def not_found(self, program: str, remedy: str) -> str:
        return (
            f"The {program} command was not found in {self.search_path}. {remedy}, or name its folder in "
            "bin_dirs: Ansible does not read the developer's shell files."
        )

    def node_variables(self, dkg: Path) -> dict[str, str]:
        """The node updates itself with a bare `npm install -g`, which has to land where `dkg` is installed."""
        prefix, is_from_npm, _script = os.path.realpath(dkg).partition(f"/lib/node_modules/{PACKAGE}/")
        if not os.path.lexists(dkg):  # we are about to install it
            prefix, is_from_npm = os.path.realpath(self.prefix), PACKAGE
        return {"DKG_HOME": str(self.dkg_home), **({"npm_config_prefix": prefix} if is_from_npm else {})}

    def run(self, program: str, *arguments: str, timeout: float, api_port: int | None = None) -> Completed:
        name = f"`{' '.join([program, *arguments])}`"
        found = self.find(program)
        if found is None:
            return Completed("", self.not_found(program, "Install it"))
        overdue = threading.Event()
        with ExitStack() as cleanup:

            def watch(process: Popen[bytes]) -> None:
                def end() -> None:
                    overdue.set()
                    process.kill()

                timer = threading.Timer(timeout, end)
                timer.start()
                cleanup.callback(timer.cancel)

            try:
                status, output, errors = self.module.run_command(
                    [found, *arguments],
                    cwd=str(self.account.home),
                    environ_update=self._environment(Path(found), api_port),
                    expand_user_and_vars=False,
                    errors="replace",
                    handle_exceptions=False,
                    before_communicate_callback=watch,
                )
            except OSError as error:
                return Completed("", f"{name} could not be run: {error.strerror}.")
        if overdue.is_set():
            return Completed(output, f"{name} did not end within {timeout:g} seconds.")
        return Completed(output, f"{name} exited with {status}: {self._quote(errors or output)!r}." if status else None)

    def _environment(self, program: Path, api_port: int | None) -> dict[str, str]:
        os.environ.pop("DKG_API_PORT", None)  # it would aim `dkg stop`, and this node's token, at another node
        port = {"DKG_API_PORT": str(api_port)} if api_port else {}
        return {"HOME": str(self.account.home), "PATH": self.search_path, **self.node_variables(program), **port}

    def _quote(self, text: str) -> str:
        for token in read_tokens(self.dkg_home):
            redaction.remember(token.value)
        remember_keys(self.dkg_home)
        return _KEY_LIKE.sub("********", " ".join(redaction.scrub(text).split()))[:_QUOTED_CHARACTERS]
