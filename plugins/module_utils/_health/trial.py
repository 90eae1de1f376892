"""Loading a release once, in a program of its own, so that a rollout learns of a fault before a developer does."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .._install.account_files import AccountFiles
from .._install.adapter_files import AdapterFiles
from .._install.load_failures import PREFIX
from .._install.release import LAUNCHER
from .._runtime import disk
from .._runtime.errors import Fault

SECONDS = 45  # for each program; playbooks/tasks/health.yml allows for two

# Defines `attempt`, which keeps to the protocol of Trial, and `load_all`, since much is imported only on first use.
PYTHON_PRELUDE = """
import importlib, os, pathlib, sys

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

def load_all(folder, package=""):
    for path in sorted(pathlib.Path(folder).rglob("*.py")):
        parts = path.relative_to(folder).with_suffix("").parts
        if parts != ("main",) and not path.name.startswith("."):
            importlib.import_module((package + ".".join(parts)).removesuffix(".__init__"))
"""
_LOAD_FILES = """
def load():
    release, *others = sys.argv[1:]
    for name in others:
        compile(pathlib.Path(name).read_bytes(), name, "exec")
    sys.path.insert(0, release)
    load_all(release)

attempt(load)
"""


class Trial(NamedTuple):
    """A program that runs in a scratch folder. In `verdict` there it writes `begun`, and then `loaded` or the error."""

    part: str
    command: Sequence[str | Path]
    prepare: Callable[[Path], Mapping[str, str]] = lambda _scratch: {}  # gives more of its environment
    settles: Sequence[str] = ()  # other parts that it loads, whose own loaders do not run


def run_trials(installed: AdapterFiles, trials: Iterable[Trial]) -> list[Fault]:
    """Each verdict is noted as a loader would, so later reports have it. Returns why any could not begin."""
    if installed.receipt is None or installed.receipt.is_from_1_0_0:
        return []
    release, obstacles = installed.layout.releases / installed.receipt.release, []
    if not release.is_dir():  # the files check says so
        return []
    for trial in [*_python_trial(installed), *trials]:
        verdict, ending = _run(trial)
        note = release / f"{PREFIX}{trial.part}"
        if not verdict:
            fix = f"See that {trial.command[0]} starts for this account."
            obstacles.append(Fault(f"The release could not be tried. {ending}", fix))
        elif verdict == "loaded":
            for part in (trial.part, *trial.settles):
                disk.remove(release / f"{PREFIX}{part}")
        else:
            disk.write(note, (ending if verdict == "begun" else verdict).encode())
    return obstacles


def _python_trial(installed: AdapterFiles) -> list[Trial]:
    """Import all of the dkg-fleet command, which has the runtime and the service, and compile the rest."""
    layout, account = installed.layout, AccountFiles.observe(installed.layout.account.home)
    own = [layout.agent_dir / name for name in installed.receipt.files] if installed.receipt else []
    shared = [path for path in account.tree if path.parent.parent == account.paths.releases]
    launcher = next((path for path in (*shared, *own) if path.name == LAUNCHER), None)
    if launcher is None:
        return []
    scripts = [path for path in (*own, *shared) if path.suffix == ".py"]
    arguments: list[str | Path] = ["-Bc", PYTHON_PRELUDE + _LOAD_FILES, launcher.parent, *scripts]
    return [Trial("python", ["/bin/sh", launcher, *arguments], settles=["memory"])]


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
