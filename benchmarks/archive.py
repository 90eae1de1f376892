"""Time and peak memory of export and erase at two sizes: `python -m benchmarks.archive [TURNS]`.

The node is the double, on the real node's store engine. The command is a process of its own, so its CPU and memory are
its alone.
"""

import os
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

from tests.doubles.node import DkgNode, graphs, turns
from tests.support.homes import ROOT, Home

PROMPT, REPLY = "Why does the deploy of the ledger fail? " * 5, "The migration holds a lock on the table. " * 20


def fill(node: DkgNode, count: int) -> None:
    """Half of them are old."""
    graphs.add(node, "agent-context", "Agent Context", private=True)
    for number in range(count):
        date = "2020-01-01T00:00:00.000Z" if number % 2 else turns.now()
        messages = [f"{turns.CHAT}msg:{2 * number + side:08x}" for side in (0, 1)]
        turn = turns.Turn(f"s{number // 20}", f"t{number}", f"{number} {PROMPT}", REPLY, "stored", date, messages)
        turns.write_turn(node, turn)


def measure(home: Home, *arguments: str) -> None:
    """The peak is read from /proc, since a child's own figure starts at its parent's."""
    command = [sys.executable, str(ROOT / "extension/main.py"), *arguments]
    started, peak = time.monotonic(), 0
    pid = os.posix_spawn(sys.executable, command, home.environ(PYTHONPATH=str(ROOT / "extension")))
    while not (ended := os.wait4(pid, os.WNOHANG))[0]:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        peak = next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), peak)
        time.sleep(0.05)
    if ended[1]:
        sys.exit(f"{arguments[0]} failed")
    seconds, cpu = time.monotonic() - started, ended[2].ru_utime + ended[2].ru_stime
    print(f"== {arguments[0]}: {seconds:.1f} s, {cpu:.1f} s of its own CPU, {peak / 1024:.0f} MB", flush=True)


def main(largest: int = 100_000) -> None:
    for count in (largest // 10, largest):
        with tempfile.TemporaryDirectory() as folder:
            home = Home(Path(folder))
            with DkgNode(home.dkg_home, home.agent_dir) as node:
                fill(node, count)
                node.requests = deque(maxlen=0)
                print(f"== {count} turns", flush=True)
                measure(home, "export", str(home.path / "memory.jsonl"))
                measure(home, "erase", "--older-than", "30", "--yes")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
