"""Whether the Prime Agent that is installed can load an extension at all: from 0.10 on it cannot."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..._runtime import disk
from ..._runtime.errors import DkgError

FIX = "Install Prime Agent 0.9.x or earlier."

_FIRST_WITHOUT_EXTENSIONS = (0, 10)
_VERSION = re.compile(r"(\d+)\.(\d+)\.\d+")
# Ansible does not see the PATH that the developer's shell files build.
_IN_HOME = (
    ".local/bin",
    ".npm-global/bin",
    ".cargo/bin",
    ".bun/bin",
    ".volta/bin",
    ".local/share/prime-agent-node/current/bin",
    ".nvm/versions/node/*/bin",
)
_ON_SYSTEM = ("/usr/local/bin", "/opt/homebrew/bin")


@dataclass(frozen=True)
class Agent:
    path: Path
    version: str | None
    loads_extensions: bool

    @property
    def name(self) -> str:
        return " ".join(filter(None, ("Prime Agent", self.version, f"at {self.path}")))

    @property
    def problem(self) -> str | None:
        if self.loads_extensions:
            return None
        return f"{self.name} loads no extensions (0.10 dropped them), so chat and the memory hooks cannot work."


def find_agent(home: Path, timeout: float) -> Agent | None:
    """None if no agent is found, or the one found does not say what it is."""
    in_home = (str(folder) for pattern in _IN_HOME for folder in sorted(home.glob(pattern), reverse=True))
    found = shutil.which("prime-agent", path=os.pathsep.join([*os.get_exec_path(), *in_home, *_ON_SYSTEM]))
    if found is None:
        return None
    path = Path(found)
    # Starting the npm release costs more than all the rest of a run, and its package says enough.
    version = _packaged_version(path.resolve())
    if version and _has_extensions(version):
        return Agent(path, version[0], True)
    usage = _ask(path, "--help", timeout / 2)
    if "--extension" in usage:
        return Agent(path, None, True)
    version = _VERSION.search(_ask(path, "--version", timeout / 2)) or version
    if version:
        return Agent(path, version[0], _has_extensions(version))
    return Agent(path, None, False) if usage else None


def _has_extensions(version: re.Match[str]) -> bool:
    return (int(version[1]), int(version[2])) < _FIRST_WITHOUT_EXTENSIONS


def _packaged_version(program: Path) -> re.Match[str] | None:
    for folder in list(program.parents)[:3]:
        with suppress(DkgError):
            package = disk.load_object(disk.read(folder / "package.json")) or {}
            if "piConfig" in package or "prime-agent" in str(package.get("name")):
                return _VERSION.match(str(package.get("version")))
    return None


def _ask(program: Path, option: str, timeout: float) -> str:
    """What the program prints, on either stream, if it ends well."""
    try:
        # AnsibleModule.run_command has no time limit.
        return subprocess.run(  # pylint: disable=ansible-bad-function
            [program, option],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PI_OFFLINE": "1", "DO_NOT_TRACK": "1"},
            timeout=timeout,
            errors="replace",
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return ""
