"""Which failed command a later one of its session mended.

The table holds only a failure's signature and the places of steps. So a fix goes with either of its turns.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..shared.text import Json
from .attempts import are_covered, only_looks, shows_no_failure, tasks_in, tasks_of, would_show
from .entries import Entry, key_of
from .index.signatures import signature_of

if TYPE_CHECKING:
    from .tables import Tables

MOST_STEPS = 30

_SETS_WORK_ASIDE = r"\bgit stash\b(?! (?:pop|apply|list|show))"


class Fix(NamedTuple):
    signature: str
    failed: Json
    between: list[Json]  # the last MOST_STEPS of them
    succeeded: Json
    left_out: int
    turns: list[Entry]  # that have these steps

    @property
    def remedy(self) -> list[str]:
        """The steps that may have mended it, each once: not those that failed, or only looked."""
        taken = (step for step in self.between if "changed" in step or _has_acted(step, self.failed))
        return list(dict.fromkeys(f"changed {one['changed']}" if "changed" in one else one["command"] for one in taken))


def note_steps(tables: Tables, turn: Entry) -> None:
    """Call it for a session's turns in their order."""
    session, date, is_aside = key_of(turn.session), turn.date, False
    for place, step in enumerate(turn.steps):
        command = step.get("command", "")
        # A test that passes while the developer's work is stashed has not been mended, but a pull has.
        is_aside = is_aside or bool(re.search(_SETS_WORK_ASIDE, command))
        if "error" in step and (tasks := tasks_in(command)):
            signature = signature_of(step["error"])
            if not is_aside:
                _reopen(tables, turn, place, signature)
            row = (turn.key, place, session, tasks[-1].kind, date, signature)
            tables.execute("INSERT INTO failures VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)", row)
        elif shows_no_failure(step):
            for key, failed in _failures_mended(tables, turn, place, of_git_alone=is_aside):
                query = "UPDATE failures SET mender = ?, mending_step = ? WHERE entry = ? AND step = ?"
                tables.execute(query, (turn.key, place, key, failed))
        is_aside = is_aside and not re.search(r"\bgit stash (?:pop|apply)", command)


def fixes_in(tables: Tables, turn: Entry) -> list[Fix]:
    """Those that it completed. An error that came several times counts from its last."""
    query = "SELECT entry, step, mending_step FROM failures WHERE mender = ? ORDER BY mending_step, date, step"
    if not turn.steps or not (rows := tables.execute(query, (turn.key,)).fetchall()):
        return []
    session = [one for one in tables.in_session(turn.place, turn.session) if not one.hidden]
    steps = {(one.key, place): (one, step) for one in session for place, step in enumerate(one.steps)}
    order, ordered = {where: number for number, where in enumerate(steps)}, list(steps.values())
    spans = [(order.get((key, failed)), order.get((turn.key, mending))) for key, failed, mending in rows]
    fixes = {
        (fix.signature, end): fix
        for start, end in spans
        if start is not None and end is not None
        for fix in _fix_of(ordered[start : end + 1])
    }
    return list(fixes.values())


def _has_acted(step: Json, failed: Json) -> bool:
    """It may have gone on in the background, as a server does."""
    is_a_rerun = _without_filters(step["command"]) == _without_filters(failed["command"])
    return not (step["exit"] or "error" in step or is_a_rerun or only_looks(step["command"]))


def _reopen(tables: Tables, turn: Entry, place: int, signature: str) -> None:
    """The error is back at that step. So a like command's pass, earlier in the turn, has shown no fix."""
    mended = "WHERE mender = ? AND signature = ?"
    for (passed,) in tables.execute(f"SELECT mending_step FROM failures {mended}", (turn.key, signature)).fetchall():
        if are_covered(tasks_of(turn.steps, place), turn.steps[place]["error"], by=tasks_of(turn.steps, passed)):
            query = f"UPDATE failures SET mender = NULL, mending_step = NULL {mended} AND mending_step = ?"
            tables.execute(query, (turn.key, signature, passed))


def _failures_mended(tables: Tables, turn: Entry, mending: int, *, of_git_alone: bool) -> Iterator[tuple[int, int]]:
    """Each one's entry and step."""
    query = "SELECT entry, step FROM failures WHERE session = ? AND kind = ? AND mender IS NULL AND date <= ?"
    later, session = turn.steps[mending], key_of(turn.session)
    kinds = {task.kind for task in tasks_in(later["command"])}
    failures = [row for kind in kinds for row in tables.execute(query, (session, kind, turn.date))]
    tasks = tasks_of(turn.steps, mending) if failures else []
    for key, place in failures:
        (earlier,) = [turn] if key == turn.key else tables.where("key = ?", key)
        failed = earlier.steps[place]
        is_mended = are_covered(tasks_of(earlier.steps, place), failed["error"], by=tasks)
        if is_mended and would_show(later, failed) and not (of_git_alone and "git " not in failed["command"]):
            yield key, place


def _fix_of(steps: Sequence[tuple[Entry, Json]]) -> Iterator[Fix]:
    """None for a command that was only run again."""
    left_out = max(0, len(steps) - 2 - MOST_STEPS)
    kept = [steps[0], *steps[1 + left_out :]]
    failed, *between, succeeded = (step for _turn, step in kept)
    turns = list({turn.key: turn for turn, _step in kept}.values())
    fix = Fix(signature_of(failed["error"]), failed, between, succeeded, left_out, turns)
    if fix.remedy or left_out or _without_filters(failed["command"]) != _without_filters(succeeded["command"]):
        yield fix


def _without_filters(command: str) -> str:
    return re.split(r" 2>&1| \| ", command, maxsplit=1)[0]
