"""What the extension costs inside real pi: time to start, time to a turn's first byte, memory, and leaks.

    PYTHONPATH=extension python -m benchmarks.agent

The adapter is installed by its module, with the memory hooks on. The node and the model are the test doubles. Times
are medians of interleaved rounds. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import psutil

from benchmarks.agent_leaks import report_leaks
from benchmarks.agent_pi import PROBE, LastingHome, Pi
from benchmarks.timing import MB, medians
from tests.doubles.model import Model
from tests.doubles.node import DkgNode
from tests.support.modules import run_module

MOST_START_MS = 50
MOST_BRIDGE_MS = 5
MOST_CHILD_MB = 30


def report_start(homes: list[LastingHome], model: Model, rounds: int) -> bool:
    def start_ms(home: LastingHome, cold: bool) -> float:
        if cold:
            shutil.rmtree(home.transpile_cache, ignore_errors=True)
        with Pi(home, model.url) as pi:
            return pi.start_ms

    print(f"| Start, ms | No extension | One idle extension | Ours | Extra | At most {MOST_START_MS} |")
    print("|---|---|---|---|---|---|")
    met = []
    for name, cold in (("Warm", False), ("Empty transpile cache", True)):
        bare, idle, ours = medians(rounds, *(partial(start_ms, home, cold) for home in homes))
        met.append(ours - bare <= MOST_START_MS)
        print(f"| {name} | {bare:.0f} | {idle:.0f} | {ours:.0f} | {ours - bare:.0f} | {met[-1]} |")
    return all(met)


def report_first_byte(bare: LastingHome, ours: LastingHome, model: Model, rounds: int) -> bool:
    """The bridge's share is what it adds to a typed prompt with the hooks on, and to no extension with them off."""
    print(
        f"\n| First byte, ms | No extension | Typed | Through the bridge | Bridge's share | At most {MOST_BRIDGE_MS} |"
    )
    print("|---|---|---|---|---|---|")
    met = []
    for mode in ("tools-only", "hooks"):
        run_module("prime_adapter", ours, config={"memory_mode": mode}).succeeded()
        with Pi(bare, model.url) as without, Pi(ours, model.url) as pi:
            plain, typed, bridged = medians(rounds, without.typed_turn, pi.typed_turn, pi.streamed_turn)
        share = bridged - (typed if mode == "hooks" else plain)
        met.append(share <= MOST_BRIDGE_MS)
        print(f"| {mode} | {plain:.1f} | {typed:.1f} | {bridged:.1f} | {share:.1f} | {met[-1]} |")
    return all(met)


def report_child(ours: LastingHome, model: Model, turns: int) -> bool:
    with Pi(ours, model.url) as pi:
        for _ in range(turns):
            pi.typed_turn()
        (child,) = psutil.Process(pi.process.pid).children()
        megabytes = child.memory_info().rss / MB
    print(f"\nAfter {turns} turns the memory process holds {megabytes:.1f} MB, of at most {MOST_CHILD_MB}.")
    return megabytes <= MOST_CHILD_MB


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=["start", "first-byte", "child", "leaks"])
    parser.add_argument("--starts", type=int, default=21)
    parser.add_argument("--turns", type=int, default=101)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--reloads", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Model() as model:
        extensions = {"bare": [], "idle": [PROBE], "ours": []}
        bare, idle, ours = (LastingHome.make(Path(scratch, name), paths) for name, paths in extensions.items())
        with DkgNode(ours.dkg_home, ours.agent_dir):
            run_module("prime_adapter", ours).succeeded()
            reports = {
                "start": partial(report_start, [bare, idle, ours], model, options.starts),
                "first-byte": partial(report_first_byte, bare, ours, model, options.turns),
                "child": partial(report_child, ours, model, options.turns),
                "leaks": partial(report_leaks, bare, ours, model, options.requests, options.reloads),
            }
            met = [reports[name]() for name in options.only or reports]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
