"""Hermes' own Python, which has the parsers that Hermes reads its files with."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ansible.module_utils import basic
from ansible.module_utils.common.respawn import has_respawned, respawn_module

from .. import _files
from .._env_file import HAS_DOTENV
from .._errors import FleetError
from .._yaml_document import HAS_YAML
from .layout import Layout

_PAYLOAD_VARIABLE = "DKG_FLEET_PAYLOAD"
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


def require_parsers(layout: Layout, hermes_python: str | None, payload: str | None = None) -> None:
    """Return if this interpreter has them. If not, run the module again under Hermes' own, and exit."""
    if HAS_YAML and HAS_DOTENV:
        return
    python = None if has_respawned() else find_python(layout, hermes_python)
    if python is None:
        raise FleetError(
            f"No Python with PyYAML and python-dotenv was found for {layout.account.name}. Nothing was changed. "
            "Install Hermes for that account, or set hermes_python to the interpreter that Hermes runs on."
        )
    if payload:
        # Ansible writes the arguments into a pipe before it starts their reader, and so hangs on more than a pipeful.
        os.environ[_PAYLOAD_VARIABLE] = payload
        basic._ANSIBLE_ARGS = basic._ANSIBLE_ARGS.replace(payload.encode(), b"")
    respawn_module(str(python))


def handed_over_payload() -> str | None:
    return os.environ.get(_PAYLOAD_VARIABLE)


def find_python(layout: Layout, hermes_python: str | None) -> Path | None:
    if not hermes_python:
        return next(filter(_is_program, _candidates(layout)), None)
    python = layout.account.expand(hermes_python, "hermes_python")
    if not _is_program(python):
        raise FleetError(f"hermes_python is {python}, which is not a program. Name the interpreter of Hermes.")
    return python


def lacks(python: Path, package: str, timeout: float) -> bool | None:
    """None if the interpreter does not say."""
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
        with suppress(FleetError):
            if named := _NAMED_PROGRAM.search(_files.read(script) or b""):
                yield Path(os.fsdecode(named[1] + named[2].replace(b"hermes", b"python")))
    yield layout.root / "hermes-agent" / "venv" / "bin" / "python"
    yield from (home / folder / "bin" / "python" for folder in _ENVIRONMENTS)


def _is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
