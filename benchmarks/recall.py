"""How often recall has the right fact in its top five, and how long it takes, as memory grows.

    PYTHONPATH=.build/import:extension python -m benchmarks.recall

The node is the test double, which runs the real node's SPARQL engine. The questions are model-labelled. Exits 1 if
a target is missed.
"""

from __future__ import annotations

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from dkg_runtime.memory.facts import NAMESPACE, Fact

from benchmarks.recall_distractors import distractors
from tests.doubles.node import DkgNode
from tests.support.homes import Home
from tests.support.tools import Tools, store_quads, store_turn

QUESTIONS = json.loads(Path(__file__).with_name("recall_questions.json").read_text())["questions"]
PARTS = ("tuning", "held-out", "conversational")
LEAST_HIT_RATE = 0.8
DEADLINE_MS = 500


def fill(node: DkgNode, size: int, turns: int) -> list[str]:
    others = distractors(size - len(QUESTIONS) + 2 * turns)
    for _ in range(turns):
        store_turn(node, others.pop(), others.pop())
    texts = [question["fact"] for question in QUESTIONS] + others
    random.Random(1).shuffle(texts)
    facts = (Fact(f"{NAMESPACE}fact:{number:05}", "memory", text) for number, text in enumerate(texts))
    store_quads(node, [fact.quad(f"{NAMESPACE}memory") for fact in facts])
    return texts


def upstream_recall(facts: list[str], prompt: str) -> list[dict[str, str]]:
    """A fact must contain the whole message."""
    return [{"fact": fact} for fact in facts if prompt.lower() in fact.lower()][:5]


def hit_rate(recalled: list[list[dict[str, str]]], part: str | None = None) -> float:
    pairs = zip(QUESTIONS, recalled, strict=True)
    return statistics.mean({"fact": asked["fact"]} in items for asked, items in pairs if part in (None, asked["part"]))


def measure(home: Home, size: int, turns: int) -> bool:
    prompts = [question["question"] for question in QUESTIONS]
    with DkgNode(home.dkg_home, home.agent_dir) as node:
        facts = fill(node, size, turns)
        dkg = Tools(home.config).configure(daemon_url=node.url, dkg_home=str(home.dkg_home))
        recalled, python_ms = [], []
        for prompt in prompts:
            start = time.perf_counter()
            recalled.append(dkg.recall(prompt))
            python_ms.append(1000 * (time.perf_counter() - start))
    upstream = [upstream_recall(facts, prompt) for prompt in prompts]
    rates = [f"{rate:.0%}" for rate in (*(hit_rate(recalled, part) for part in (None, *PARTS)), hit_rate(upstream))]
    times = f"{statistics.median(python_ms):.0f} / {max(python_ms):.0f}"
    print(f"| {size:,} |", " | ".join([*rates, times]), "|")
    return hit_rate(recalled) >= LEAST_HIT_RATE and max(python_ms) <= DEADLINE_MS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--facts", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--turns", type=int, default=1000, help="past turns beside the facts")
    options = parser.parse_args()
    print(f"{len(QUESTIONS)} questions, {options.turns:,} past turns. Times are median / worst, in ms.\n")
    columns = ["Facts", "In top five", *PARTS, "Upstream's rule", "Median / most ms"]
    print("|", " | ".join(columns), "|\n|" + "---|" * len(columns))
    met = []
    for size in options.facts:
        with tempfile.TemporaryDirectory() as scratch:
            met.append(measure(Home(Path(scratch)), size, options.turns))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
