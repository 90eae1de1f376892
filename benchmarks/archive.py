"""Time and peak memory of moving all of memory: import, export, refilling a node, reading one, and erase.

    PYTHONPATH=extension python -m benchmarks.archive

Each is a run of the command, so its CPU and memory are its alone. The node is the test double, on the real node's store
engine, or an empty real one that --dkg-home names. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import time
from collections import deque
from itertools import islice
from pathlib import Path

from dkg_fleet.settings import Connection
from dkg_fleet.store.archive.records import END, HEADER
from dkg_fleet.store.entries import stamp

from benchmarks.recall import require_empty, scratch_home
from benchmarks.recall_turns import turns
from benchmarks.runs import run
from tests.doubles.node import DkgNode
from tests.support.homes import Home, write
from tests.support.tools import Tools

MOST_MB, LEAST_SPEED_UP, SAMPLED_TURNS, MOST_COUNTED = 100, 10, 200, 50


def write_export(path: Path, count: int) -> None:
    """The first half of the turns is years old."""
    with path.open("w") as file:
        print(json.dumps(HEADER), file=file)
        for number, (session, prompt, reply) in enumerate(turns(count)):
            date = stamp((1.6e9 if number < count // 2 else time.time() - 2 * count) + number)
            turn = {"session": session, "id": f"t{number}", "date": date, "prompt": prompt, "reply": reply}
            print(
                json.dumps({"type": "turn", **turn, "project": "git.example/acme/ledger", "agent": "prime"}), file=file
            )
        print(json.dumps(END), file=file)


def seconds_for_one_by_one(dkg: Tools, count: int) -> float:
    """From a sample, on a node that is half full."""
    node, started = dkg.settings.node(600), time.monotonic()
    for session, prompt, reply in islice(turns(count), SAMPLED_TURNS):
        turn = {"sessionId": f"sample-{session}", "userMessage": prompt, "assistantReply": reply}
        node.call("POST", "/api/hermes-channel/persist-turn", turn)
    return (time.monotonic() - started) * count / SAMPLED_TURNS


def measure(home: Home, dkg_home: Path, count: int, requests: deque[object] | None = None) -> bool:
    """No release is installed, so no worker starts: `sync` makes its pass."""
    dkg, export = Tools(home.config).configure(dkg_home=str(dkg_home)), home.path / "memory.jsonl"
    write(home.data / "agents/prime.json", Connection("prime_adapter", home.config, home.state_file).stored(home.path))
    write_export(export, count)
    runs = {"Import": run(home, "import", str(export)), "Export": run(home, "export", f"{export}.copy")}
    size = home.store.stat().st_size / export.stat().st_size
    runs["Refill of an empty node"] = refill = run(home, "sync")
    shutil.rmtree(home.store.parent)
    runs["Taking in all of a node"] = run(home, "sync")
    runs["Erase of the older half, on the node too"] = run(home, "erase", "--older-than", "30", "--yes")
    print(f"\n| {count:,} turns | s | Its CPU, s | Peak MB |\n|---|---|---|---|")
    for name, (seconds, cpu, megabytes, _read) in runs.items():
        print(f"| {name} | {seconds:.1f} | {cpu:.1f} | {megabytes:.0f} |")
    print(f"The store is {size:.2f} times the export.")
    is_small = all(one.megabytes < MOST_MB for one in runs.values())
    if requests is None:  # the double keeps no file, and rewriting that is what makes single writes slow
        speed_up = seconds_for_one_by_one(dkg, count) / refill.seconds
        print(f"A refill is {speed_up:.1f} times as fast as persist-turn.")
        return is_small and speed_up >= LEAST_SPEED_UP
    dkg.sync(thorough=False)
    requests.clear()
    dkg.sync(thorough=False)
    print(f"A pass with nothing to do makes {len(requests)} requests.")
    return is_small


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--dkg-home", type=Path, help="of a running node that holds nothing, and is filled: one size")
    options, met = parser.parse_args(), []
    for count in options.sizes:
        with scratch_home() as home:
            if options.dkg_home:
                require_empty(parser, Tools(home.config).configure(dkg_home=str(options.dkg_home)))
                return int(not measure(home, options.dkg_home, count))
            with DkgNode(home.dkg_home, home.agent_dir) as node:
                node.requests = deque(maxlen=MOST_COUNTED)  # it would keep every text
                met.append(measure(home, home.dkg_home, count, node.requests))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
