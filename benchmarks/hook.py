"""What the hooks of Claude Code and Codex add to a turn, beside the start of a bare Python in the same run.

    PYTHONPATH=extension python -m benchmarks.hook

Each time is from the start of the line that setup installs until a host would have its answer. Memory and the prompts
are those of benchmarks.recall, and the node is the test double. Exits 1 if the target is missed.
"""

from __future__ import annotations

import argparse
import statistics
import sys
from functools import partial

from benchmarks.recall import fill, long_prompts, scratch_home
from benchmarks.timing import milliseconds, start_bare_python
from tests.coding_agents.support import Host, connect, settle
from tests.doubles.node import DkgNode
from tests.support.tools import Tools

MOST_MS = 150


def one_turn(host: Host, prompt: str) -> tuple[float, float, float]:
    bare = milliseconds(start_bare_python)
    asked = milliseconds(partial(host.prompt, prompt))
    if "hookSpecificOutput" not in host.answer:
        raise RuntimeError(f"Nothing was recalled: {host.answer}")
    settle(host.home)  # as while the model answers
    host.rows.answer(prompt * 5).stop()
    stopped = milliseconds(partial(host.event, "Stop", last_assistant_message=prompt * 5))
    settle(host.home)
    return bare, asked, stopped


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--turns", type=int, default=10_000)
    options = parser.parse_args()
    with scratch_home() as home, DkgNode(home.dkg_home, home.agent_dir):
        connect(home, "claude")
        host = Host(home, "claude")
        dkg = Tools(host.config)
        fill(dkg, options.turns)
        dkg.sync()
        _warm_up, *turns = (one_turn(host, prompt) for prompt in long_prompts())
    bare, asked, stopped = zip(*turns, strict=True)
    print(f"| With {options.turns:,} turns | Median, ms | 95th percentile | To a bare Python |\n|---|---|---|---|")
    for name, times in (("Before a prompt", asked), ("After a turn", stopped)):
        median, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"| {name} | {median:.0f} | {high:.0f} | {median / statistics.median(bare):.1f} |")
    return 0 if statistics.median(asked) <= MOST_MS else 1


if __name__ == "__main__":
    sys.exit(main())
