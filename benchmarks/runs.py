"""What one run of the release's code costs, in a process of its own. Linux only."""

from __future__ import annotations

import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import MB
from tests.support.homes import ROOT, Home


class Run(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    megabytes_read: float


def run(home: Home, *arguments: str) -> Run:
    """Of the command."""
    return run_python(home, str(ROOT / "extension/main.py"), *arguments)


def run_python(home: Home, *arguments: str) -> Run:
    """The peak is read from /proc, since a child's own figure starts at its parent's."""
    environment, started, peak = home.environ(PYTHONPATH=str(ROOT / "extension")), time.monotonic(), 0
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    pid = os.posix_spawn(sys.executable, [sys.executable, *arguments], environment, file_actions=quiet)
    while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        peak = _figure(pid, "status", "VmHWM") or peak
        time.sleep(0.02)
    read, (_pid, status, usage) = _figure(pid, "io", "rchar"), os.wait4(pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    return Run(time.monotonic() - started, usage.ru_utime + usage.ru_stime, peak * 1024 / MB, read / MB)


def _figure(pid: int, file: str, name: str) -> int:
    lines = Path(f"/proc/{pid}/{file}").read_text().splitlines()
    return next((int(line.split()[1]) for line in lines if line.startswith(name)), 0)
