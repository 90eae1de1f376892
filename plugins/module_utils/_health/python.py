"""The health check on the Python that a release's runtime is started with."""

from __future__ import annotations

import subprocess
from pathlib import Path

from .._install.release import LAUNCHER
from .._runtime.errors import Fault
from .checks import Check

# What some builds of Python leave out.
_TRIAL = "import sys, _socket, fcntl, unicodedata, zlib; print(sys.executable)"


def python_check(release: Path, timeout: float, rerun: str) -> Check:
    """Started as the agent starts it."""
    try:
        # AnsibleModule.run_command has no time limit.
        done = subprocess.run(  # pylint: disable=ansible-bad-function
            ["/bin/sh", release / LAUNCHER, "-Bc", _TRIAL],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
            errors="replace",
            check=False,
        )
    except subprocess.TimeoutExpired:
        cause = "It did not start in time."
    else:
        if done.returncode == 0:
            return Check.of("python", [], f"Memory runs on {done.stdout.strip()}.")
        cause = done.stderr.strip().rpartition("\n")[2] or f"It exited with {done.returncode}."
    return Check.of("python", [Fault(f"Memory is off, since it has no usable Python. {cause}", rerun)], "")
