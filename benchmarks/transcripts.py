"""prime_transcripts_info and prime_history on generated transcripts, against a bare json.loads loop. Linux only.

    PYTHONPATH=extension python -m benchmarks.transcripts [--megabytes 200 2000] [--session-megabytes N] [--rounds 3]

Each figure is of a module and the runtime that it starts: the least CPU time of the rounds, the peak resident memory of
the larger process, and the bytes read. The node is the tests' double. The data goes to TMPDIR, and is deleted after.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.timing import MB
from benchmarks.transcripts_corpus import START, Corpus, stamp
from plugins.plugin_utils._action import action_of
from tests.doubles.node import DkgNode
from tests.support.homes import Home
from tests.support.modules import run_module
from tests.support.playbooks import link_collection

IMPORTED_MEGABYTES = 20
"""The double, not the module, sets the pace of a real import, so that is run on less."""

# getrusage would report the parent's peak memory, which a child inherits.
_METER = """
import atexit, json, os, resource, sys
def field(name, key):
    return int(next(line for line in open(f"/proc/self/{name}") if line.startswith(key)).split()[1])
def report():
    peak = max(field("status", "VmHWM"), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
    print(json.dumps([sum(os.times()[:4]), peak * 1024, field("io", "rchar")]))
atexit.register(report)
"""
_BARE_LOOP = """
import pathlib
for path in pathlib.Path(sys.stdin.read()).iterdir():
    with path.open("rb") as lines:
        for line in lines:
            json.loads(line)
print("{}")
"""
_MODULE = """
import importlib
from ansible.module_utils import basic
basic._ANSIBLE_ARGS, basic._ANSIBLE_PROFILE = sys.stdin.buffer.read(), "legacy"
basic.HAS_SYSLOG = basic.has_journal = False
importlib.import_module("ansible_collections.dkg.fleet.plugins.modules." + sys.argv[1]).main()
"""


class Measure(NamedTuple):
    cpu_seconds: float
    peak_bytes: int
    bytes_read: int
    result: dict[str, Any]


class Bench:
    def __init__(self, scratch: Path, rounds: int) -> None:
        self._scratch, self._rounds = scratch, rounds
        self._collections = link_collection(scratch / "collections")

    def reading(self, sizes: list[int], session_size: int | None) -> None:
        home = Home(self._scratch / "reading")
        corpus = Corpus(home.agent_dir / "sessions")
        with DkgNode(home.dkg_home, home.agent_dir):
            run_module("prime_adapter", home).succeeded()
            for size in sorted(sizes):
                corpus.grow_to(size, session_size)
                last_hundredth = stamp(corpus.clock - (corpus.clock - START) / 100)
                jobs = {
                    "list all": _module("prime_transcripts_info"),
                    "search, 3 words": _module("prime_transcripts_info", search="timeout module_7.py tea", limit=10),
                    "limit: 10": _module("prime_transcripts_info", limit=10),
                    "since: the last 1%": _module("prime_transcripts_info", since=last_hundredth),
                    "import, check mode": _module("prime_history", _ansible_check_mode=True),
                }
                self._compare(home, corpus, jobs, self._rounds)

    def importing(self) -> None:
        home = Home(self._scratch / "importing")
        corpus = Corpus(home.agent_dir / "sessions")
        corpus.grow_to(IMPORTED_MEGABYTES * MB)
        with DkgNode(home.dkg_home, home.agent_dir):
            run_module("prime_adapter", home).succeeded()
            jobs = {"first import": _module("prime_history"), "nothing new": _module("prime_history")}
            self._compare(home, corpus, jobs, rounds=1)

    def _compare(self, home: Home, corpus: Corpus, jobs: dict[str, list[str]], rounds: int) -> None:
        jobs = {"bare json.loads": [_BARE_LOOP, str(corpus.folder)], **jobs}
        runs = [{name: self._measure(home, *job) for name, job in jobs.items()} for _ in range(rounds)]
        best = {name: min((run[name] for run in runs), key=lambda one: one.cpu_seconds) for name in jobs}
        print(f"\n{corpus.size / MB:,.0f} MB, {corpus.files:,} sessions, {corpus.turns:,} turns")
        print(f"{'':20}{'CPU s':>8}{'x bare':>8}{'peak MB':>9}{'read MB':>9}  result")
        for name, (seconds, peak, read, result) in best.items():
            found = {key: result[key] for key in ("imported", "already_present") if key in result}
            found |= {"transcripts": len(result["transcripts"])} if "transcripts" in result else {}
            ratio = seconds / best["bare json.loads"].cpu_seconds
            print(f"{name:20}{seconds:8.2f}{ratio:8.2f}{peak / MB:9.0f}{read / MB:9.0f}  {found or ''}", flush=True)

    def _measure(self, home: Home, program: str, *arguments: str) -> Measure:
        """The last argument goes to stdin, since the payload is too long for a command line."""
        environment = home.environ(PYTHONPATH=str(self._collections), PYTHONDONTWRITEBYTECODE="1")
        command = [sys.executable, "-c", _METER + program, *arguments[:-1]]
        options = {"env": environment, "cwd": "/", "input": arguments[-1].encode()}
        *_, result, meter = subprocess.check_output(command, **options).splitlines()
        return Measure(*json.loads(meter), json.loads(result))


def _module(name: str, **arguments: Any) -> list[str]:
    prepared = action_of(name).prepare(name, arguments)
    return [_MODULE, name, json.dumps({"ANSIBLE_MODULE_ARGS": prepared})]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--session-megabytes", type=int, default=0, help="default: from 0.02 to 4")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="transcripts-") as scratch:
        if shutil.disk_usage(scratch).free < 2 * max(options.megabytes) * MB:
            parser.error(f"there is too little room in {scratch}; set TMPDIR")
        bench = Bench(Path(scratch), options.rounds)
        bench.reading([size * MB for size in options.megabytes], options.session_megabytes * MB or None)
        bench.importing()


if __name__ == "__main__":
    main()
