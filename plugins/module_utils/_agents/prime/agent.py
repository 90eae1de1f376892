"""Which Prime Agent is installed, and whether it loads extensions: from 0.10 on it needs the service instead."""

from __future__ import annotations

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..._engine.programs import find_programs
from ..._runtime import disk
from ..._runtime.errors import DkgError, Fault

_FIRST_WITHOUT_EXTENSIONS = (0, 10)
_VERSION = re.compile(r"(\d+)\.(\d+)\.\d+")
OWN_FOLDERS = (
    ".local/share/prime-agent/bin",
    ".local/share/prime-agent-node/current/bin",
    ".volta/tools/image/packages/prime-agent/bin",
)


@dataclass(frozen=True)
class Agent:
    path: Path
    version: str | None
    loads_extensions: bool

    @property
    def name(self) -> str:
        return " ".join(filter(None, ("Prime Agent", self.version, f"at {self.path}")))

    @property
    def fault_without_service(self) -> Fault | None:
        if self.loads_extensions:
            return None
        return Fault(
            f"{self.name} loads no extensions and the service is not set up: there is no chat, and no turn is stored.",
            "Run the dkg.fleet.prime playbook with prime_adapter_service left at auto.",
        )


def find_agent(home: Path, timeout: float) -> Agent | None:
    """None if no agent is found that says what it is.

    We cannot tell which of several the developer's shell starts. One that loads no extensions goes first, since the
    service that it needs does the others no harm.
    """
    programs = find_programs("prime-agent", home, OWN_FOLDERS)
    agents = filter(None, (_identify(path, timeout / len(programs)) for path in programs))
    return min(agents, key=lambda agent: agent.loads_extensions, default=None)


def _identify(path: Path, timeout: float) -> Agent | None:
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
    # pnpm's command is a script, with no link to its package.
    for folder in [*list(program.parents)[:3], *program.parent.glob("global/*/node_modules/prime-agent")]:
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
