"""What recall finds and costs as memory grows.

    PYTHONPATH=extension python -m benchmarks.recall

Memory has turns of 1.5 kB and as many facts. The node is the test double, which runs the real node's SPARQL engine, or
an empty real one that --dkg-home names. The questions are model-labelled. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from unittest import mock

import psutil
from dkg_fleet.shared import rdf
from dkg_fleet.shared.client import append
from dkg_fleet.shared.node_names import Asset
from dkg_fleet.store.places import DEFAULT_MEMORY, NAMESPACE, TURNS

from benchmarks.recall_distractors import distractors
from benchmarks.recall_turns import turns
from tests.doubles.node import DkgNode
from tests.doubles.node import turns as node_turns
from tests.support.homes import ROOT, Home
from tests.support.tools import Tools

QUESTIONS = json.loads(Path(__file__).with_name("recall_questions.json").read_text())["questions"]
UNRELATED = json.loads(Path(__file__).with_name("recall_unrelated.json").read_text())["prompts"]
TIMED_PROMPTS, LARGEST_FOR_QUALITY = 40, 10_000


@contextmanager
def scratch_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict("os.environ", HOME=scratch):
        (Path(scratch) / ".local" / "share" / "dkg-fleet").mkdir(parents=True)
        yield Home(Path(scratch))


@contextmanager
def scratch_memory() -> Iterator[tuple[Tools, DkgNode]]:
    with scratch_home() as home, DkgNode(home.dkg_home, home.agent_dir) as node:
        yield Tools(home.config).configure(daemon_url=node.url, dkg_home=str(home.dkg_home)), node


def require_empty(parser: argparse.ArgumentParser, dkg: Tools) -> None:
    if dkg.settings.node().select("SELECT * WHERE { ?s ?p ?o } LIMIT 1", TURNS.graph, None):
        parser.error("That node has memory, and this would bury it in made-up turns.")


def fill(dkg: Tools, size: int) -> int:
    """In bulk, with the triples that the node would write. Returns the bytes of text."""
    facts = [question["fact"] for question in QUESTIONS] + distractors(size - len(QUESTIONS))
    random.Random(1).shuffle(facts)
    subjects = (f"{NAMESPACE}fact:{1_700_000_000_000 + number}-{number:012x}" for number in range(len(facts)))
    stated = zip(subjects, map(rdf.literal, facts), strict=True)
    write(
        dkg,
        DEFAULT_MEMORY,
        ({"subject": one, "predicate": f"{NAMESPACE}memory", "object": text} for one, text in stated),
    )
    lengths = [len(text.encode()) for text in facts]

    def quads() -> Iterator[dict[str, str]]:
        for number, (session, prompt, reply) in enumerate(turns(size)):
            lengths.append(len((prompt + reply).encode()))
            messages = [f"{node_turns.CHAT}msg:{2 * number + side:08x}" for side in (0, 1)]
            turn = node_turns.Turn(session, f"{number:030}", prompt, reply, "stored", messages=messages)
            yield from node_turns.quads_of(turn)

    write(dkg, TURNS, quads())
    return sum(lengths)


def write(dkg: Tools, asset: Asset, quads: Iterator[dict[str, str]]) -> None:
    while page := list(islice(quads, 10_000)):
        append(dkg.settings.node(600), asset, page)


def long_prompts() -> list[str]:
    """Of 40 words, on subjects that memory has much about: the most work for an index."""
    return [" ".join(f"{prompt} {reply}".split()[:40]) for _, prompt, reply in list(turns(20 * TIMED_PROMPTS))[::20]]


@contextmanager
def agent(dkg: Tools, node_cpu: Callable[[], float]) -> Iterator[Callable[..., dict]]:
    """Calls recall in a process of its own. Each answer has the CPU time of that and of the node."""
    environment = Home(dkg.settings.home).environ(PYTHONPATH=str(ROOT / "extension"))
    command = [sys.executable, Path(__file__).with_name("recall_agent.py"), dkg.config]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def call(*request: object) -> dict:
            before = node_cpu()
            print(json.dumps(request), file=child.stdin, flush=True)
            answer = json.loads(child.stdout.readline())
            return {**answer, "cost": answer["cpu"] + node_cpu() - before}

        yield call


def quality(call: Callable[..., dict], method: str) -> dict[str, float]:
    found = [asked["fact"] in call(method, asked["question"])["result"][:5] for asked in QUESTIONS]
    return shares(found, QUESTIONS)


def shares(found: list[bool], cases: list[dict]) -> dict[str, float]:
    held_out = [hit for hit, case in zip(found, cases, strict=True) if case["part"] != "tuning"]
    return {"all": statistics.mean(found), "held out": statistics.mean(held_out)}


def measure(dkg: Tools, size: int, node_cpu: Callable[[], float], *, with_quality: bool) -> bool:
    text, prompts, rows, met = fill(dkg, size), long_prompts(), {}, []
    for failure in dkg.sync():
        raise failure
    with agent(dkg, node_cpu) as today:
        store = Home(dkg.settings.home).store.stat().st_size
        rows["The store, to the text"] = f"{store / text:.2f}"
        timed = [today("recall", prompt) for prompt in prompts]
        cost = statistics.mean(answer["cost"] for answer in timed)
        elapsed, cpu = (statistics.quantiles([one[key] for one in timed], n=20)[-1] for key in ("seconds", "cpu"))
        rows["CPU for a prompt, with the node's"] = f"{1000 * cost:.0f} ms"
        rows["95th percentile, elapsed / own CPU"] = f"{1000 * elapsed:.0f} ms / {1000 * cpu:.0f} ms"
        whole, count = (1000 * today("compare", thorough)["cost"] for thorough in (True, False))
        rows["CPU in the background, for a count / a comparison"] = f"{count:.0f} ms / {whole:.0f} ms"
        rows["Most memory"] = f"{timed[-1]['megabytes']:.0f} MB"
        met += [elapsed <= 0.1, timed[-1]["megabytes"] < 100]
        if with_quality:
            for method in ("search", "recall"):
                rates = quality(today, method)
                rows[f"Right fact in the top five of {method}, all / held out"] = "{:.0%} / {:.0%}".format(
                    *rates.values()
                )
            noisy = [bool(today("recall", each["prompt"])["result"]) for each in UNRELATED]
            noise = shares(noisy, UNRELATED)
            rows["Unrelated prompts that get a block, all / held out"] = "{:.0%} / {:.0%}".format(*noise.values())
            met.append(noise["all"] < 0.1)
    print(
        f"\n| | {size:,} turns and facts |\n|---|---|",
        *(f"| {k} | {v} |" for k, v in rows.items()),
        sep="\n",
        flush=True,
    )
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 10_000, 100_000])
    parser.add_argument("--dkg-home", type=Path, help="of a running node that holds nothing, and is filled: one size")
    options, met = parser.parse_args(), []
    if options.dkg_home:
        (size,) = options.sizes
        daemon = psutil.Process(int((options.dkg_home / "daemon.pid").read_text()))
        with scratch_home() as home:
            dkg = Tools(home.config).configure(dkg_home=str(options.dkg_home))
            require_empty(parser, dkg)
            return 0 if measure(dkg, size, lambda: sum(daemon.cpu_times()[:2]), with_quality=False) else 1
    for size in options.sizes:
        with scratch_memory() as (dkg, node):
            node.requests = deque(maxlen=0)  # it would keep every text
            met.append(measure(dkg, size, time.process_time, with_quality=size <= LARGEST_FOR_QUALITY))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
