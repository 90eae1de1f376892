"""The agent's side of benchmarks/recall.py: a request on each line of stdin."""

from __future__ import annotations

import json
import re
import sys
import time
from pathlib import Path

from dkg_fleet.memory import Memory
from dkg_fleet.recall.audience import Audience
from dkg_fleet.settings import Settings
from dkg_fleet.sync.passes import run_pass
from dkg_fleet.tools.table import TOOLS

settings = Settings.load(Path(sys.argv[1]), "prime_adapter")


def recall(prompt: str) -> list[str]:
    return [json.loads(one.line).get("fact", "") for one in Audience(settings, "").at_prompt(prompt).given]


def search(query: str) -> list[str]:
    hits = TOOLS["memory_search"].call(settings, {"query": query, "limit": 5})["hits"]
    return [hit["snippet"] for hit in hits]


def compare(thorough: bool) -> None:
    for failure in run_pass(Memory.of(settings.account, settings), thorough=thorough):
        raise failure


for method, *arguments in map(json.loads, sys.stdin):
    started, cpu = time.perf_counter(), time.process_time()
    result = {"recall": recall, "search": search, "compare": compare}[method](*arguments)
    seconds = time.perf_counter() - started
    # ru_maxrss would start at the size of the process that this was forked from.
    megabytes = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6
    answer = {"result": result, "seconds": seconds, "cpu": time.process_time() - cpu, "megabytes": megabytes}
    print(json.dumps(answer), flush=True)
