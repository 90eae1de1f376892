"""`dkg-fleet import --history` on generated sessions of Claude Code and Codex, against a bare json.loads loop.

    PYTHONPATH=extension python -m benchmarks.history [--megabytes 200 2000]

A turn has the words of benchmarks.recall, six commands of which one fails, an edit, and rows that no reader uses, so
that it takes about 100 kB. The data goes to TMPDIR, and is deleted after. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import itertools
import json
import sys
import time

from dkg_fleet.settings import Connection
from dkg_fleet.shared.connections import CODING_AGENTS

from benchmarks.recall import scratch_home
from benchmarks.recall_turns import turns
from benchmarks.runs import Run, run, run_python
from benchmarks.timing import MB
from tests.support.homes import Home, write
from tests.support.tools import stored_turns
from tests.support.transcripts import ROWS, ClaudeRows, CodexRows

MOST_MB, MOST_MB_READ = 100, 20
SESSION_MB, LONG_SESSION_MB = 4, 500

_BARE_LOOP = """
import json, pathlib
for path in pathlib.Path.home().rglob("*.jsonl"):
    for line in path.open("rb"):
        json.loads(line)
"""
_HOOK = (
    "import sys; from dkg_fleet.hooks.events import handle;"
    "handle('claude', {}, sys.argv[1].encode(), sys.stdout.buffer)"
)


class Corpus:
    def __init__(self, home: Home) -> None:
        self._home, self._texts, self.turns = home, turns(1_000_000), 0
        ticks, start = itertools.count(), time.time() - 100 * 86400
        self._clock = lambda: start + next(ticks)
        for agent in CODING_AGENTS.values():
            files = agent.connection(home.path / agent.folder)
            write(files.config, {"use_node": False})
            write(home.data / f"agents/{agent.name}.json", Connection(*files).stored(home.path))

    def add_session(self, agent: str, megabytes: float) -> ClaudeRows | CodexRows:
        rows = ROWS[agent].new(self._home, clock=self._clock)
        while rows.path.stat().st_size < megabytes * MB:
            self.add_turn(rows)
        return rows

    def add_turn(self, rows: ClaudeRows | CodexRows) -> str:
        _session, prompt, reply = next(self._texts)
        names, output = prompt.split()[:4], "\n".join(reply.split(". ") * 3)
        rows.prompt(prompt)
        for name in names:
            rows.run(f"grep -rn {name} src", 0, output).add("api-request-blob", blocks=[{"text": reply}] * 15)
        test = f"python -m pytest tests/test_{names[0]}.py"
        rows.run(test, 1, f"{output}\nE   KeyError: '{names[1]}'").change(f"src/{names[1]}.py").run(test, 0, output)
        rows.answer(reply).stop()
        self.turns += 1
        return reply


def show(name: str, one: Run, bare: Run) -> None:
    print(f"| {name} | {one.cpu:.1f} | {one.cpu / bare.cpu:.2f} | {one.megabytes:.0f} | {one.megabytes_read:,.0f} |")


def measure(home: Home, megabytes: int) -> bool:
    corpus, long = Corpus(home), min(LONG_SESSION_MB, megabytes // 4)
    rows = corpus.add_session("claude", long)
    for agent in itertools.islice(itertools.cycle(ROWS), (megabytes - long) // SESSION_MB):
        corpus.add_session(agent, SESSION_MB)
    print(f"\n| {megabytes:,} MB, {corpus.turns:,} turns | CPU s | Times the loop | Peak MB | MB read |")
    print("|---|---|---|---|---|")
    bare, runs = run_python(home, "-c", _BARE_LOOP), {}
    for name in ("First import", "Rerun with nothing new", f"Rerun with a new turn in {long} MB"):
        if "new turn" in name:
            corpus.add_turn(rows)
        runs[name] = run(home, "import", "--history", "--yes")
    for name in ("First end of a turn there", "The next"):
        event = {"last_assistant_message": corpus.add_turn(rows), "hook_event_name": "Stop", "cwd": rows.cwd}
        event |= {"session_id": rows.session_id, "prompt_id": rows.turn_id, "transcript_path": str(rows.path)}
        runs[name] = run_python(home, "-c", _HOOK, json.dumps(event))
    for name, one in {"The bare loop": bare, **runs}.items():
        show(name, one, bare)
    if len(stored_turns(home)) != corpus.turns:
        sys.exit("Not every turn was stored.")
    _first, *later = runs.values()
    return all(one.megabytes < MOST_MB for one in runs.values()) and all(
        one.megabytes_read < MOST_MB_READ for one in later
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[200, 2000])
    met = []
    for megabytes in parser.parse_args().megabytes:
        with scratch_home() as home:
            met.append(measure(home, megabytes))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
