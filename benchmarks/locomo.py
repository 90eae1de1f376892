"""How often memory_search finds the evidence for LoCoMo's questions, beside plain SQLite FTS5.

    PYTHONPATH=extension python -m benchmarks.locomo PATH/locomo10.zip

LoCoMo is by Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang, "Evaluating Very Long-Term Conversational Memory of LLM
Agents" (ACL 2024): data/locomo10.zip in the repository snap-research/locomo. Only the conversations on which the
ranking was tuned are read, unless others are named. Exits 1 if the target is missed.
"""

from __future__ import annotations

import argparse
import json
import re
import sqlite3
import statistics
import sys
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.recall import scratch_memory
from tests.support.tools import store_turn

TUNING = ["26", "30", "41", "42", "43"]
LEAST_HIT_RATE = 0.79
UTTERANCE = re.compile(r"D\d+:\d+")


class Turn(NamedTuple):
    session: str
    sides: list[str]
    utterances: set[str]


def read(archive: Path, name: str) -> tuple[list[Turn], list[tuple[str, set[str]]]]:
    """Two utterances to a turn; and the questions of categories 1 to 4 that name evidence, with it."""
    with zipfile.ZipFile(archive) as files:
        data = json.loads(files.read(next(path for path in files.namelist() if path.endswith(f"/{name}.json"))))
    turns = [
        Turn(key, [f"{each['speaker']}: {each['text']}" for each in pair], {each["dia_id"] for each in pair})
        for key, said in data.items()
        if re.fullmatch(r"session_\d+", key)
        for pair in (said[start : start + 2] for start in range(0, len(said), 2))
    ]
    asked = ((qa["question"], set(UTTERANCE.findall(str(qa["evidence"])))) for qa in data["qa"] if qa["category"] < 5)
    return turns, [(question, evidence) for question, evidence in asked if evidence]


def memory_search(turns: list[Turn], questions: list[str]) -> Iterator[list[Turn]]:
    with scratch_memory() as (dkg, node):
        for turn in turns:
            store_turn(node, turn.sides[0], "".join(turn.sides[1:]), turn.session)
        by_id = {stored.turn_id: turn for stored, turn in zip(node.turns, turns, strict=True)}
        for question in questions:
            yield [by_id[hit["path"].rpartition("/")[2]] for hit in dkg.memory_search(question, 5)["hits"]]


def plain_fts5(turns: list[Turn], questions: list[str]) -> Iterator[list[Turn]]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE turns USING fts5(text, tokenize='porter unicode61')")
        database.executemany("INSERT INTO turns VALUES (?)", ([" ".join(turn.sides)] for turn in turns))
        for question in questions:
            words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
            rows = database.execute("SELECT rowid FROM turns(?) ORDER BY rank LIMIT 5", [words])
            yield [turns[number - 1] for (number,) in rows]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path, help="locomo10.zip")
    parser.add_argument("--conversations", nargs="+", default=TUNING)
    options = parser.parse_args()
    conversations = [read(options.archive, name) for name in options.conversations]
    print("| | Questions | Evidence in the top five | First hit from a right session |\n|---|---|---|---|")
    for search in (plain_fts5, memory_search):
        found, right_session = [], []
        for turns, asked in conversations:
            for hits, (_, evidence) in zip(search(turns, [question for question, _ in asked]), asked, strict=True):
                found.append(any(hit.utterances & evidence for hit in hits))
                sessions = {turn.session for turn in turns if turn.utterances & evidence}
                right_session.append(any(hit.session in sessions for hit in hits[:1]))
        rates = " | ".join(f"{statistics.mean(hits):.1%}" for hits in (found, right_session))
        print(f"| {search.__name__} | {len(found)} | {rates} |")
    return 0 if statistics.mean(found) >= LEAST_HIT_RATE else 1


if __name__ == "__main__":
    sys.exit(main())
