"""How long `dkg-fleet` takes, beside the start of a bare Python in the same run.

    PYTHONPATH=extension python -m benchmarks.command

`--help` is its start alone, and `status` also asks the node, which is the test double. Exits 1 if the start misses its
target.
"""

from __future__ import annotations

import argparse
import sys
from functools import partial

from benchmarks.recall import scratch_home
from benchmarks.timing import medians, milliseconds, start_bare_python
from tests.doubles.node import DkgNode
from tests.support.command import dkg_fleet
from tests.support.homes import Home
from tests.support.modules import run_module

MOST_START_MS = 150


def run(home: Home, verb: str) -> None:
    dkg_fleet(home, verb).check_returncode()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    with scratch_home() as home, DkgNode(home.dkg_home, home.agent_dir):
        run_module("prime_adapter", home).succeeded()
        jobs = (start_bare_python, partial(run, home, "--help"), partial(run, home, "status"))
        bare, start, status = medians(options.rounds, *(partial(milliseconds, job) for job in jobs))
    print("| | Median, ms | To a bare Python |\n|---|---|---|")
    for verb, median in (("--help", start), ("status", status)):
        print(f"| {verb} | {median:.0f} | {median / bare:.1f} |")
    return 0 if start <= MOST_START_MS else 1


if __name__ == "__main__":
    sys.exit(main())
