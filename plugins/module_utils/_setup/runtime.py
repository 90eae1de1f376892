"""Asking the runtime, for a module that needs memory. The other side is extension/dkg_fleet/module_api.py."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._shared import disk
from .._shared.errors import DkgError, NodeUnavailableError
from .._shared.paths import AccountPaths
from .._shared.text import Json
from .file_steps import Tree
from .release import Release


@dataclass(frozen=True)
class Runtime:
    home: Path
    release: Release

    def call(self, function: str, arguments: Json, *, timeout: float | None = None) -> Any:
        request = {"function": function, "home": str(self.home), "arguments": arguments}
        with self._folder() as folder:
            answer = exchange(folder, request, timeout)
        if "error" in answer:
            raise (NodeUnavailableError if answer.get("is_unavailable") else DkgError)(answer["error"])
        return answer["value"]

    @contextmanager
    def _folder(self) -> Iterator[Path]:
        """The account's release if its digest is the controller's. Otherwise a copy of that, for this call."""
        installed = AccountPaths(self.home).releases / self.release.digest
        if self.release.is_intact_in(installed, Tree.scan(installed)):
            yield installed
            return
        with tempfile.TemporaryDirectory(prefix="dkg-fleet-") as scratch:
            for name, content in self.release.files.items():
                (path := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            yield Path(scratch)


def exchange(folder: Path, request: Json, timeout: float | None) -> Json:
    """With -B, since health and check mode write nothing."""
    try:
        # AnsibleModule.run_command has no time limit.
        done = subprocess.run(  # pylint: disable=ansible-bad-function
            [sys.executable, "-EsSB", folder / "main.py", "_module"],
            input=json.dumps(request).encode(),
            capture_output=True,
            env={**os.environ, "HOME": request["home"]},
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise DkgError("The release did not answer in time. Run again when the machine is less busy.") from None
    if answer := disk.load_object(done.stdout):
        return answer
    cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"It exited with {done.returncode}."
    raise DkgError(f"The release does not run on {sys.executable}. {cause}")
