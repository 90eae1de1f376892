"""How long the hooks of Claude Code and Codex keep a host waiting, beside the start of a bare Python in the same run.

    PYTHONPATH=extension python -m benchmarks.hook [--deja PATH]

Each time is from the start of the line that setup installs until a host would have its answer. The turns and the
prompts are those of benchmarks.recall, imported from transcripts, beside 500 facts. deja (vshulcz/deja-vu) indexes
the same transcripts, and gets the same events. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.decisions import other_sessions
from benchmarks.decisions_corpus import write_transcripts
from benchmarks.recall import long_prompts, scratch_home
from benchmarks.recall_distractors import distractors
from benchmarks.timing import milliseconds, start_bare_python
from tests.coding_agents.support import Host, connect, settle
from tests.support.command import dkg_fleet
from tests.support.homes import Home
from tests.support.repositories import repository
from tests.support.tools import Tools

MOST_TIMES_BARE = {10_000: 5, 100_000: 7}
BARE, PROMPT = "A bare Python", "A prompt"


def fill(home: Home, project: Path, turns: int, deja: Path | None) -> None:
    for agent in ("claude", "codex"):
        connect(home, agent, use_node=False)
    write_transcripts(home, project, other_sessions(turns))
    dkg_fleet(home, "import", "--history", "--yes").check_returncode()
    tools = Tools(Host(home, "claude").config)
    for fact in distractors(500):
        tools.dkg_memory("add", content=fact)
    if deja:
        subprocess.run([deja, "index"], env=home.environ(), check=True, capture_output=True)
    settle(home)


def ask_deja(deja: Path, host: Host, prompt: str) -> None:
    event = {"hook_event_name": "UserPromptSubmit", "session_id": host.session_id, "cwd": str(host.cwd)}
    options = {"env": host.environment, "cwd": host.cwd, "check": True, "capture_output": True, "text": True}
    subprocess.run([deja, "hook-prompt"], input=json.dumps({**event, "prompt": prompt}), **options)


def one_session(home: Home, project: Path, prompt: str, deja: Path | None) -> Iterator[tuple[str, float]]:
    host, codex = Host(home, "claude", project), Host(home, "codex", project)
    command = {"tool_input": {"command": "make"}, "tool_use_id": "call"}
    codex.rows.item("CommandExecution", id="call", exit_code=0, aggregated_output="")
    yield BARE, milliseconds(start_bare_python)
    yield "A session's start", milliseconds(partial(host.event, "SessionStart"))
    settle(home)
    yield PROMPT, milliseconds(partial(host.prompt, prompt))
    if "hookSpecificOutput" not in host.answer:
        raise RuntimeError(f"Nothing was recalled: {host.answer}")
    settle(home)  # as while the model answers
    if deja:
        yield "A prompt, in deja", milliseconds(partial(ask_deja, deja, host, prompt))
    yield "A command that succeeds, in Codex", milliseconds(partial(codex.event, "PostToolUse", **command))
    error = "Exit code 2\nmake: *** No rule to make target 'all'.  Stop."
    yield "A command that fails", milliseconds(partial(host.event, "PostToolUseFailure", error=error, **command))
    host.rows.answer("Done.").stop()
    yield "The end of a turn", milliseconds(partial(host.event, "Stop", last_assistant_message="Done."))
    settle(home)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--turns", type=int, choices=MOST_TIMES_BARE, default=10_000)
    parser.add_argument("--deja", type=Path, help="the program")
    options, times = parser.parse_args(), defaultdict(list)
    with scratch_home() as home:
        project = repository(home.path / "shop")
        fill(home, project, options.turns, options.deja)
        for prompt in long_prompts():
            for name, taken in one_session(home, project, prompt, options.deja):
                times[name].append(taken)
    print(f"| With {options.turns:,} turns | Median, ms | 95th percentile | To a bare Python |\n|---|---|---|---|")
    ratios = {name: statistics.median(taken) / statistics.median(times[BARE]) for name, taken in times.items()}
    for name, (_warm_up, *taken) in times.items():
        high = statistics.quantiles(taken, n=20)[-1]
        print(f"| {name} | {statistics.median(taken):.0f} | {high:.0f} | {ratios[name]:.1f} |")
    return 0 if ratios[PROMPT] <= MOST_TIMES_BARE[options.turns] else 1


if __name__ == "__main__":
    sys.exit(main())
