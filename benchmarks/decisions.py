"""How often a prompt's block has the whole of a decision that emerged piecewise, and may have been changed since.

    PYTHONPATH=extension python -m benchmarks.decisions

The sessions are imported from transcripts, and each prompt goes to the installed hook in a new session. The decisions
are model-written and model-labelled. Exits 1 if the held-out half misses a target.
"""

from __future__ import annotations

import argparse
import statistics
import sys
from itertools import groupby

from benchmarks.decisions_corpus import Talk, decisions, sessions, write_transcripts
from benchmarks.recall import UNRELATED, scratch_home
from benchmarks.recall_turns import turns
from tests.coding_agents.support import Host, connect, settle
from tests.support.command import dkg_fleet
from tests.support.repositories import repository

PARTS = ("tuning", "held_out")
LEAST_WHOLE, MOST_OUTDATED = 0.85, 0.05


def other_sessions(count: int) -> list[Talk]:
    return [[turn[1:] for turn in group] for _name, group in groupby(turns(count), key=lambda turn: turn[0])]


def blocks_for(prompts: list[str], talks: list[Talk]) -> list[str]:
    with scratch_home() as home:
        project = repository(home.path / "shop")
        connect(home, "claude", use_node=False)
        write_transcripts(home, project, talks)
        dkg_fleet(home, "import", "--history", "--yes").check_returncode()
        blocks = [Host(home, "claude", project).prompt(prompt) for prompt in prompts]
        settle(home)
    return blocks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--other-turns", type=int, nargs="+", default=[0, 2000], help="in the same project")
    parser.add_argument("--subjects", type=int, default=4, help="in a session")
    parser.add_argument("--seeds", type=int, default=3, help="ways to put the sessions together")
    options, is_met = parser.parse_args(), True
    subjects = {part: decisions(part) for part in PARTS}
    every = [one for part in PARTS for one in subjects[part]]
    prompts = [one.prompt for one in every] + [one["prompt"] for one in UNRELATED]
    print("| Other turns | Half | Whole | Of those changed | Outdated alone | Longest block | Unrelated prompts |")
    print("|---|---|---|---|---|---|---|")
    for count in options.other_turns:
        corpora = (sessions(every, seed, options.subjects) for seed in range(options.seeds))
        runs = [blocks_for(prompts, [*other_sessions(count), *corpus]) for corpus in corpora]
        noise = statistics.mean(bool(block) for run in runs for block in run[len(every) :])
        for part in PARTS:
            pairs = [pair for run in runs for pair in zip(every, run, strict=False) if pair[0] in subjects[part]]
            whole = statistics.mean(one.is_whole_in(block) for one, block in pairs)
            changed = statistics.mean(one.is_whole_in(block) for one, block in pairs if one.outdated)
            outdated = statistics.mean(one.is_outdated_in(block) for one, block in pairs)
            longest = max(len(block) for _one, block in pairs)
            print(f"| {count:,} | {part} | {whole:.0%} | {changed:.0%} | {outdated:.0%} | {longest:,} | {noise:.0%} |")
        is_met &= whole >= LEAST_WHOLE and outdated <= MOST_OUTDATED
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
