"""Finding the Python that Hermes runs on."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..._runtime import disk
from ..._runtime.errors import DkgError
from .layout import Layout

# Ansible does not see the PATH that the developer's shell files build.
_COMMAND_FOLDERS = (".local/bin", "/usr/local/bin", "/opt/homebrew/bin")
_ENVIRONMENTS = (
    ".hermes/hermes-agent/venv",
    ".local/share/uv/tools/hermes-agent",
    ".local/share/pipx/venvs/hermes-agent",
    ".local/pipx/venvs/hermes-agent",
    "/usr/local/lib/hermes-agent/venv",
)
# In a shebang, or in the shell wrapper that installers write.
_NAMED_PROGRAM = re.compile(rb"""(?:^#!|^(?:''')?exec'? +["']?)(/[^"'\n]*/)(python[\d.]*|hermes)\b""", re.M)


def find_python(layout: Layout, hermes_python: str | None) -> Path | None:
    if not hermes_python:
        return next(filter(_is_program, _candidates(layout)), None)
    python = layout.account.expand(hermes_python, "hermes_python")
    if not _is_program(python):
        raise DkgError(f"hermes_python is {python}, which is not a program. Name the interpreter of Hermes.")
    return python


def hermes_version(layout: Layout, hermes_python: str | None) -> str | None:
    """From its package's folder, since starting Hermes takes a second."""
    with suppress(DkgError):
        if python := find_python(layout, hermes_python):
            for folder in python.parent.parent.glob("lib/python*/site-packages/hermes_agent-*.dist-info"):
                return folder.stem.partition("-")[2]
    return None


def lacks(python: Path, package: str, timeout: float) -> bool | None:
    """None if the interpreter does not say."""
    if any(python.parent.parent.glob(f"lib/python*/site-packages/{package}/__init__.py")):
        return False
    question = f"import importlib.util as u; print(u.find_spec({package!r}) is None)"
    with suppress(OSError, subprocess.SubprocessError):
        # AnsibleModule.run_command has no time limit.
        answer = subprocess.run(  # pylint: disable=ansible-bad-function
            [python, "-c", question], stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=True
        )
        return answer.stdout.strip() == b"True"
    return None


def _candidates(layout: Layout) -> Iterator[Path]:
    home = layout.account.home
    folders = [*os.get_exec_path(), *(str(home / folder) for folder in _COMMAND_FOLDERS)]
    if command := shutil.which("hermes", path=os.pathsep.join(folders)):
        script = Path(command).resolve()
        with suppress(DkgError):
            if named := _NAMED_PROGRAM.search(disk.read(script) or b""):
                yield Path(os.fsdecode(named[1] + named[2].replace(b"hermes", b"python")))
    yield layout.root / "hermes-agent" / "venv" / "bin" / "python"
    yield from (home / folder / "bin" / "python" for folder in _ENVIRONMENTS)


def _is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
