"""The installed Prime Agent: which version it is, whether it loads extensions, and how to have it load ours once."""

from __future__ import annotations

import json
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..._setup.account import command_folders, find_programs
from ..._setup.probes import IMPORT_LOCK
from ..._shared import disk
from ..._shared.errors import DkgError, Fault
from .layout import AGENT_DIR_VARIABLE, PrimeLayout

if TYPE_CHECKING:
    from ..._setup.trial import Trial

_FIRST_WITHOUT_EXTENSIONS = (0, 10)
_VERSION = re.compile(r"(\d+)\.(\d+)\.\d+")
OWN_FOLDERS = (
    ".local/share/prime-agent/bin",
    ".local/share/prime-agent-node/current/bin",
    ".volta/tools/image/packages/prime-agent/bin",
)


# The loader notes a release that fails. This catches a loader that does.
_EXTENSION = """
import { writeFileSync } from "node:fs";

export default async function (host) {
  writeFileSync(VERDICT, "begun");
  try {
    await (await import(LOADER)).default(host);
    writeFileSync(VERDICT, "loaded");
  } catch (error) {
    writeFileSync(VERDICT, String(error));
  }
  process.exit(0);
}
"""
# Listing models loads extensions in the process itself. Prime Agent knows it by the verb, and pi by the option.
_ARGUMENTS = ("model", "list", "--list-models", "--no-session", "--no-extensions", "--extension", "./trial.ts")


class Program(NamedTuple):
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


def installed_programs(home: Path) -> list[Path]:
    return find_programs("prime-agent", home, OWN_FOLDERS)


def find_program(home: Path, timeout: float) -> Program | None:
    """None if no agent is found that says what it is.

    We cannot tell which of several the developer's shell starts. One that loads no extensions goes first, since the
    service that it needs does the others no harm.
    """
    programs = installed_programs(home)
    agents = filter(None, (_identify(path, timeout / len(programs)) for path in programs))
    return min(agents, key=lambda agent: agent.loads_extensions, default=None)


def _identify(path: Path, timeout: float) -> Program | None:
    # Starting the npm release costs more than all the rest of a run, and its package says enough.
    version = _packaged_version(path.resolve())
    if version and _has_extensions(version):
        return Program(path, version[0], True)
    usage = _ask(path, "--help", timeout / 2)
    if "--extension" in usage:
        return Program(path, None, True)
    version = _VERSION.search(_ask(path, "--version", timeout / 2)) or version
    if version:
        return Program(path, version[0], _has_extensions(version))
    return Program(path, None, False) if usage else None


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


def trial_of(agent: Program, layout: PrimeLayout) -> Trial:
    """It ends before it has a session, a daemon or a model."""
    with IMPORT_LOCK:  # only a rollout's gate needs it
        from ..._setup.trial import Trial

    def prepare(scratch: Path) -> dict[str, str]:
        places = {"VERDICT": scratch / "verdict", "LOADER": layout.loader}
        constants = "".join(f"const {name} = {json.dumps(str(path))};\n" for name, path in places.items())
        (scratch / "trial.ts").write_text(constants + _EXTENSION)
        folders = (agent.path.parent, *command_folders(layout.account.home, OWN_FOLDERS))  # one has its Node.js
        return {
            "PATH": os.pathsep.join(map(str, folders)),
            **dict.fromkeys((AGENT_DIR_VARIABLE, "PI_CODING_AGENT_DIR"), str(scratch / "agent")),
            **dict.fromkeys(("PI_OFFLINE", "DO_NOT_TRACK"), "1"),
        }

    return Trial([agent.path, *_ARGUMENTS], prepare)
