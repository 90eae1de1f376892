"""How often a prompt's block has the whole of a decision that emerged piecewise, and may have been changed since.

    PYTHONPATH=extension python -m benchmarks.decisions

The sessions are imported from transcripts, and each prompt goes to the installed hook in a new session. The decisions
are model-written and model-labelled. Exits 1 if a held-out half misses a target.
"""

from __future__ import annotations

import argparse
import statistics
import sys
from collections.abc import Iterator
from itertools import groupby

from benchmarks.decisions_corpus import Decision, Product, Talk, assembled, products, write_transcripts
from benchmarks.recall import UNRELATED, scratch_home
from benchmarks.recall_turns import turns
from tests.coding_agents.support import Host, connect, settle
from tests.support.command import dkg_fleet
from tests.support.repositories import repository

LEAST_WHOLE, MOST_OUTDATED, MOST_NOISE = 0.85, 0.05, 0.1


def other_sessions(count: int) -> list[Talk]:
    return [[turn[1:] for turn in group] for _name, group in groupby(turns(count), key=lambda turn: turn[0])]


def in_one_project(each: list[Product], other_turns: int) -> Product:
    talks = [*other_sessions(other_turns), *(talk for one in each for talk in one.talks)]
    decisions = [decision for one in each for decision in one.decisions]
    return Product(talks, decisions, [prompt for one in each for prompt in one.unanswered])


def corpora(seeds: int) -> dict[str, list[list[Product]]]:
    """Of each, the homes. Of each home, the projects."""
    return {
        "with code": [products("with_code")],
        "with code, crowded": [[in_one_project(products("with_code"), 2000)]],
        "whole": [products("whole")],
        "whole, crowded": [[in_one_project(products("whole"), 2000)]],
        "assembled": [[assembled(seed)] for seed in range(seeds)],
        "assembled, crowded": [[in_one_project([assembled(seed)], 2000)] for seed in range(seeds)],
    }


def blocks_for(projects: list[Product]) -> Iterator[tuple[Decision | str, str]]:
    """A half's name stands for a prompt that has no answer, and "" for one of those that the projects share out."""
    with scratch_home() as home:
        connect(home, "claude", use_node=False)
        folders = [repository(home.path / f"project-{number}") for number in range(len(projects))]
        for folder, project in zip(folders, projects, strict=True):
            write_transcripts(home, folder, project.talks)
        dkg_fleet(home, "import", "--history", "--yes").check_returncode()
        for folder, project in zip(folders, projects, strict=True):
            yield from ((one, Host(home, "claude", folder).prompt(one.prompt)) for one in project.decisions)
            yield from ((part, Host(home, "claude", folder).prompt(prompt)) for part, prompt in project.unanswered)
        for number, one in enumerate(UNRELATED):
            yield "", Host(home, "claude", folders[number % len(folders)]).prompt(one["prompt"])
        settle(home)


def misleads_in_passing(asked: Decision, block: str, homes: list[list[Product]]) -> bool:
    """It has another decision of the project as that was before a change, and the item names no change."""
    (project,) = (one for projects in homes for one in projects if any(asked is each for each in one.decisions))
    unmarked = "\n".join(line for line in block.splitlines() if '"maybe_changed_by":' not in line)
    others = (one for one in project.decisions if one is not asked and one.part == asked.part)
    return any(one.is_outdated_in(block) and one.is_outdated_in(unmarked) for one in others)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3, help="ways to assemble sessions")
    options, is_met = parser.parse_args(), True
    columns = "Sessions,Half,Whole,Of those changed,Pieces,Outdated alone,In passing,Longest,Unrelated,Unanswered"
    print(f"| {columns.replace(',', ' | ')} |\n|{'---|' * len(columns.split(','))}")
    for name, homes in corpora(options.seeds).items():
        blocks = [pair for projects in homes for pair in blocks_for(projects)]
        noise = statistics.mean(bool(block) for one, block in blocks if not one)
        for part in ("tuning", "held_out"):
            pairs = [(one, block) for one, block in blocks if isinstance(one, Decision) and one.part == part]
            whole = statistics.mean(one.share_in(block) == 1 for one, block in pairs)
            changed = statistics.mean(one.share_in(block) == 1 for one, block in pairs if one.outdated)
            pieces = statistics.mean(one.share_in(block) for one, block in pairs)
            outdated = statistics.mean(one.is_outdated_in(block) for one, block in pairs)
            in_passing = statistics.mean(misleads_in_passing(one, block, homes) for one, block in pairs)
            longest = max(len(block) for _one, block in pairs)
            shares = " | ".join(f"{share:.0%}" for share in (whole, changed, pieces, outdated, in_passing))
            unanswered = [bool(block) for one, block in blocks if one == part]
            own_noise = f"{statistics.mean(unanswered):.0%}" if unanswered else ""
            print(f"| {name} | {part} | {shares} | {longest:,} | {noise:.0%} | {own_noise} |", flush=True)
        is_met &= whole >= LEAST_WHOLE and outdated <= MOST_OUTDATED
        is_met &= max(noise, statistics.mean(unanswered or [0])) < MOST_NOISE
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
