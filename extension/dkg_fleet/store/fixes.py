"""Which failed command a later one of its session mended.

The table holds only a failure's signature and the places of steps. So a fix goes with either of its turns.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..shared.text import Json
from ..shell import Call, calls_in
from .entries import Entry, key_of
from .index.signatures import signature_of

if TYPE_CHECKING:
    from .tables import Tables

MOST_STEPS = 30

# These only look or prepare, so that one of them works later is no fix.
_INCIDENTAL = frozenset(
    {"cd", "ls", "cat", "head", "tail", "grep", "rg", "find", "sed", "echo", "printf", "which", "test", "[", "pwd"}
    | {"set", "export", "source", ".", "true", "false", "exit", "sleep", "wc", "stat", "diff", "fi", "done", "}"}
)
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_OPERAND = re.compile(r"[\w./-]+")


class Fix(NamedTuple):
    signature: str
    failed: Json
    between: list[Json]  # the last MOST_STEPS of them
    succeeded: Json
    left_out: int

    @property
    def remedy(self) -> list[str]:
        """The steps that may have mended it, each once: not those that failed, or only looked."""
        taken = (step for step in self.between if "changed" in step or (not step["exit"] and _Task.of(step["command"])))
        return list(dict.fromkeys(f"changed {one['changed']}" if "changed" in one else one["command"] for one in taken))


def note_steps(tables: Tables, turn: Entry) -> None:
    """Call it for a session's turns in their order."""
    session, date = key_of(turn.session), turn.date
    for place, step in enumerate(turn.steps):
        if (step.get("exit") != 0 and "error" not in step) or not (task := _Task.of(step["command"])):
            continue
        if step["exit"]:
            row = (turn.key, place, session, task.kind, date, signature_of(step["error"]))
            tables.execute("INSERT INTO failures VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)", row)
            continue
        query = "SELECT entry, step FROM failures WHERE session = ? AND kind = ? AND mender IS NULL AND date <= ?"
        for key, failed in tables.execute(query, (session, task.kind, date)).fetchall():
            earlier = turn if key == turn.key else next(tables.where("key = ?", key))
            if (tried := _Task.of(earlier.steps[failed]["command"])) and task.operands <= tried.operands:
                query = "UPDATE failures SET mender = ?, mending_step = ? WHERE entry = ? AND step = ?"
                tables.execute(query, (turn.key, place, key, failed))


def fixes_in(tables: Tables, turn: Entry) -> list[Fix]:
    """Those that it completed. An error that came several times counts from its last."""
    query = "SELECT entry, step, mending_step FROM failures WHERE mender = ? ORDER BY mending_step, date, step"
    if not turn.steps or not (rows := tables.execute(query, (turn.key,)).fetchall()):
        return []
    session = [one for one in tables.in_session(turn.place, turn.session) if not one.hidden]
    steps = {(one.key, place): step for one in session for place, step in enumerate(one.steps)}
    order, ordered = {where: number for number, where in enumerate(steps)}, list(steps.values())
    spans = [(order.get((key, failed)), order.get((turn.key, mending))) for key, failed, mending in rows]
    fixes = {
        (fix.signature, end): fix
        for start, end in spans
        if start is not None and end is not None
        for fix in _fix_of(ordered[start : end + 1])
    }
    return list(fixes.values())


def _fix_of(steps: list[Json]) -> Iterator[Fix]:
    """None for a command that was only run again."""
    failed, *between, succeeded = steps
    if between or failed["command"] != succeeded["command"]:
        left_out = max(0, len(between) - MOST_STEPS)
        yield Fix(signature_of(failed["error"]), failed, between[left_out:], succeeded, left_out)


class _Task(NamedTuple):
    """What a command is for. Its like has the same programs and subcommands, and no other operand."""

    kind: int
    operands: frozenset[str]

    @classmethod
    def of(cls, command: str) -> _Task | None:
        calls = [call for call in calls_in(command) if call.program not in _INCIDENTAL and not call.is_piped]
        names, operands = [], set[str]()
        for call in calls:
            words = list(_operands_of(call))
            subcommands = 1 if words and _SUBCOMMAND.fullmatch(words[0]) else 0
            names += [call.program.rstrip("0123456789."), *words[:subcommands]]
            operands.update(found[0].removeprefix("./") for found in map(_OPERAND.match, words[subcommands:]) if found)
        return cls(key_of(*names), frozenset(operands)) if calls else None


def _operands_of(call: Call) -> Iterator[str]:
    """A word after an option is taken for its value, unless it is a path. `run` is optional in npm and its like."""
    for before, word in zip(["", *call.arguments], call.arguments):
        is_value = before.startswith("-") and "=" not in before and not re.search(r"/|\.[a-z]", word)
        if not (is_value or word.startswith("-") or word == "run" or re.match(r"\w+=(?!=)", word)):
            yield word
