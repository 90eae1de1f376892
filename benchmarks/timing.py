"""The units of every benchmark, elapsed times, and the start of a bare Python to compare them with."""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from collections.abc import Callable

MB = 1_000_000
"""Every size is in these, and not in the 1,024s that /proc and rusage count in."""


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def medians(rounds: int, *timings: Callable[[], float]) -> list[float]:
    """The first round only warms up."""
    results = [[timing() for timing in timings] for _ in range(1 + rounds)]
    return [statistics.median(column) for column in zip(*results[1:], strict=True)]


def start_bare_python() -> None:
    subprocess.run([sys.executable, "-EsS", "-c", ""], check=True)
