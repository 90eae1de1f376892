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

from .._engine import redaction
from .._runtime.errors import DkgError
from .._runtime.node.tokens import read_tokens
from .wallets import remember_keys

if TYPE_CHECKING:
    from subprocess import Popen

    from ansible.module_utils.basic import AnsibleModule

_QUOTED_CHARACTERS = 600
# Even a piece of a key, as a parser quotes it from a damaged wallets.json.
_KEY_LIKE = re.compile("[0-9A-Fa-f]{8,}")


class Completed(NamedTuple):
    output: str
    failure: str | None  # fit to be shown, unlike the output


@dataclass(frozen=True)
class Commands:
    module: AnsibleModule
    home: Path
    dkg_home: Path
    bin_dirs: Sequence[Path]

    @property
    def prefix(self) -> Path:
        """Where npm installs for us: it needs no root, and changes nothing for other accounts."""
        return self.home / ".local"

    @property
    def search_path(self) -> str:
        return os.pathsep.join(map(str, [self.prefix / "bin", *self.bin_dirs, *os.get_exec_path()]))

    def find(self, program: str) -> str | None:
        return shutil.which(program, path=self.search_path)

    def require(self, program: str, remedy: str) -> str:
        found = self.find(program)
        if found is None:
            raise DkgError(
                f"The {program} command was not found in {self.search_path}. {remedy}, or name its folder in "
                "bin_dirs: Ansible does not read the developer's shell files."
            )
        return found

    def run(self, program: str, *arguments: str, timeout: float) -> Completed:
        name = f"`{' '.join([program, *arguments])}`"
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
                    [self.require(program, "Install it"), *arguments],
                    cwd=str(self.home),
                    environ_update=self._environment(),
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

    def _environment(self) -> dict[str, str]:
        os.environ.pop("DKG_API_PORT", None)  # it would aim `dkg stop`, and this node's token, at another node
        return {"HOME": str(self.home), "PATH": self.search_path, "DKG_HOME": str(self.dkg_home)}

    def _quote(self, text: str) -> str:
        for token in read_tokens(self.dkg_home):
            redaction.remember(token.value)
        remember_keys(self.dkg_home)
        return _KEY_LIKE.sub("********", " ".join(redaction.scrub(text).split()))[:_QUOTED_CHARACTERS]
