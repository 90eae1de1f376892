"""The health checks on the Python that an agent's runtime is started with, and on recall, which needs more of it."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .._runtime.account_paths import AccountPaths
from .._runtime.errors import Fault
from .._runtime.memory.index import fts5
from .._runtime.memory.mirror.status import Status
from .checks import Check

# What some builds of Python leave out.
_TRIAL = f"""import sys, _socket, fcntl, unicodedata, zlib; print(sys.executable, flush=True)
import _sqlite3; _sqlite3.connect(":memory:").execute({fts5.PROBE!r})"""


class Trial(NamedTuple):
    python: str  # empty unless it is usable
    cause: str  # of a failure; with a usable Python, that is the lack of FTS5


def try_python(command: Sequence[str | Path], timeout: float) -> Trial:
    try:
        # AnsibleModule.run_command has no time limit.
        done = subprocess.run(  # pylint: disable=ansible-bad-function
            [*command, "-Bc", _TRIAL],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
            errors="replace",
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Trial("", "It did not start in time.")
    except OSError as error:
        return Trial("", f"{error.strerror}.")
    cause = done.stderr.strip().rpartition("\n")[2] or f"It exited with {done.returncode}."
    return Trial(done.stdout.strip(), cause if done.returncode or not done.stdout.strip() else "")


def python_check(trial: Trial, rerun: str) -> Check:
    faults = [] if trial.python else [Fault(f"Memory is off, since it has no usable Python. {trial.cause}", rerun)]
    return Check.of("python", faults, f"Memory runs on {trial.python}.")


def recall_check(home: Path, config: Path, trial: Trial | None) -> Check:
    """A trouble that a session reported may be over by now, so only what is seen here degrades the status."""
    status = Status(AccountPaths(home), config)
    obstacles = list(status.obstacles())
    if trial and trial.python and trial.cause:
        detail = f"Recall is off, since {trial.python} has no SQLite with FTS5 ({trial.cause})."
        obstacles.append(Fault(detail, fts5.ADVICE))
    if obstacles:
        return Check.of("recall", obstacles, "")
    return Check.of("recall", status.troubles(), "No session has reported trouble with recall.", means=None)
