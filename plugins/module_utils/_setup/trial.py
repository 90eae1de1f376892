"""Loading a release once, in a program of its own, so that a rollout learns of a fault before a developer does."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .._shared import disk
from .._shared.errors import Fault
from .probes import Cache, Deadline, Probe
from .release import LAUNCHER, LOAD_FAILURE

SECONDS = 45  # for each program; playbooks/tasks/health.yml allows for two

# Defines `attempt`, which keeps to the protocol of Trial, and `load_all`, since much is imported only on first use.
PYTHON_PRELUDE = """
import importlib, os, pathlib, sys
in_hermes = False

def attempt(work):
    verdict = pathlib.Path("verdict").absolute()
    verdict.write_text("begun")
    try:
        work()
        said = "loaded"
    except Exception as error:
        said = f"{type(error).__name__}: {error}"
    verdict.write_text(said, "utf-8", "replace")
    os._exit(0)

def load_all(folder):
    for path in sorted(pathlib.Path(folder).rglob("[!.]*.py")):
        name = ".".join(("dkg_fleet", *path.relative_to(folder).with_suffix("").parts))
        if in_hermes or not name.startswith("dkg_fleet.hermes."):
            importlib.import_module(name.removesuffix(".__init__"))
"""
_LOAD_PACKAGE = """
def load():
    release = pathlib.Path(sys.argv[1])
    for path in release.rglob("[!.]*.py"):
        compile(path.read_bytes(), str(path), "exec")
    sys.path.insert(0, str(release))
    load_all(release / "dkg_fleet")
attempt(load)
"""


class Trial(NamedTuple):
    """A program that runs in a scratch folder. In `verdict` there it writes `begun`, and then `loaded` or the error."""

    command: Sequence[str | Path]
    prepare: Callable[[Path], Mapping[str, str]] = lambda _scratch: {}  # gives more of its environment


def run_trials(release: Path, agent: str, trials: Iterable[Trial], cache: Cache) -> list[Fault]:
    """Each verdict is noted as a loader would, so later reports have it. Returns why any could not begin."""
    if not release.is_dir():  # the files check says so
        return []
    python = Trial(["/bin/sh", release / LAUNCHER, "-Bc", PYTHON_PRELUDE + _LOAD_PACKAGE, release])
    # Other agents wait for this one in their own threads, and not under the cache's lock.
    work = partial(_try, python, release, ["python", "memory@prime"])
    whole = cache.get("package trial", lambda: Probe[list[Fault]](Deadline(2 * SECONDS), work, if_late=[]))
    return [*(fault for trial in trials for fault in _try(trial, release, [f"loader@{agent}"])), *whole.result()]


def _try(trial: Trial, release: Path, parts: Sequence[str]) -> list[Fault]:
    """A failure is noted under the first of `parts`. A success clears them all."""
    verdict, ending = _run(trial)
    if not verdict:
        return [
            Fault(f"The release could not be tried. {ending}", f"See that {trial.command[0]} starts for this account.")
        ]
    if verdict == "loaded":
        for part in parts:
            disk.remove(release / f"{LOAD_FAILURE}{part}")
    else:
        disk.write(release / f"{LOAD_FAILURE}{parts[0]}", (ending if verdict == "begun" else verdict).encode())
    return []


def _run(trial: Trial) -> tuple[str, str]:
    """The verdict, and how the program ended."""
    with tempfile.TemporaryDirectory(prefix="dkg-trial-") as name, tempfile.TemporaryFile() as output:
        scratch = Path(name)
        environment = {**os.environ, "TMPDIR": name, **trial.prepare(scratch)}
        try:
            # AnsibleModule.run_command has no time limit.
            process = subprocess.Popen(  # pylint: disable=ansible-bad-function
                trial.command,
                cwd=scratch,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            return "", f"{error.strerror}."
        try:
            ending = f"The program exited with {process.wait(SECONDS)}."
        except subprocess.TimeoutExpired:
            ending = f"The program took over {SECONDS} seconds."
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        last_line = output.read(disk.MIB).decode(errors="replace").strip().rpartition("\n")[2]
        return disk.read_text(scratch / "verdict"), f"{ending} {last_line[:300]}".strip()
