"""What mended an error before."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from os.path import basename
from typing import TYPE_CHECKING

from ..shared.text import Json
from ..store.entries import Entry, Scope
from ..store.index.signatures import has_fixes, is_stock, menders_of, signature_of
from ..store.index.terms import telling, terms
from ..store.recollections import FIX, Recollection, Shown
from ..store.tables import Tables
from ..store.visibility import Visibility
from ..trouble import names_trouble
from .lines import about, as_line
from .sentences import Condenser, Talk

if TYPE_CHECKING:
    from ..store.fixes import Fix

MOST_LINES = 12
"""Of an error, that are looked up."""

_ROOM_OF_STEPS, _ROOM_OF_WORDS, _LONGEST_COMMAND = 600, 400, 200


def fixes_for(
    tables: Tables, scope: Scope, shown: Shown, lines: Iterable[str], command: str = ""
) -> list[Recollection]:
    """This project's newest for an error in these lines, unless the model has one for that error before it."""
    if not has_fixes(tables):
        return []
    visibility, known, lines = Visibility(tables, scope), set[str](), list(lines)
    for signature, key in menders_of(tables, lines):
        entry = next(tables.where("key = ?", key))
        if signature in known or not visibility.shows(entry) or scope.is_foreign(entry.origin):
            continue
        if scope.has_in_context(entry) or as_line({"error": signature})[1:-1] in shown.lines:
            known.add(signature)
        elif shared := entry.details.get("fix"):
            if _is_the_same(signature, {"command": shared.get("failed", ""), "error": signature}, command, lines):
                return [_recollection(entry, {**shared, "error": signature}, [entry])]
        else:
            for fix in reversed(_fixes_of(tables, entry, signature)):
                if _is_the_same(signature, fix.failed, command, lines):
                    return [_recollection(entry, account_of(fix), fix.turns)]
    return []


def pasted_lines(prompt: str) -> Iterator[str]:
    """Those that may be an error's, also where the prompt quotes it or has it in a sentence."""
    from ..capture.error_lines import error_lines  # which only a project with fixes should wait for

    yield from error_lines("", prompt)[:MOST_LINES]
    named = [line.strip()[:1000] for line in prompt[:100_000].splitlines() if names_trouble(line)]
    yield from {*named[: MOST_LINES // 2], *named[-MOST_LINES // 2 :]}


def account_of(fix: Fix) -> Json:
    """Of too many steps, those go first that changed a file which the failure does not name."""
    remedy, failure = fix.remedy, f"{fix.failed['command']} {fix.failed['error']}"
    steps = [step[:_LONGEST_COMMAND] for step in remedy]
    for step in sorted(steps, key=lambda one: not one.startswith("changed ") or basename(one[8:]) in failure):
        if sum(map(len, steps)) > _ROOM_OF_STEPS:
            steps.remove(step)
    talk = Talk([turn._replace(text="") for turn in fix.turns], telling(terms(fix.signature)))
    return {
        "error": fix.signature,
        "failed": fix.failed["command"][:_LONGEST_COMMAND],
        "steps_left_out": fix.left_out + len(remedy) - len(steps),
        "mended_by": steps,
        "then_worked": fix.succeeded["command"][:_LONGEST_COMMAND],
        "agent_said": " ".join(turn["agent"] for turn in Condenser([talk]).within(_ROOM_OF_WORDS)[0]),
    }


def _is_the_same(signature: str, mended: Json, command: str, lines: Sequence[str]) -> bool:
    """Of two failures with that signature. A stock error also needs a further line of it, or else its program."""
    if not is_stock(signature):
        return True
    if further := {one for one in map(signature_of, mended["error"].splitlines()) if not is_stock(one)}:
        return not further.isdisjoint(map(signature_of, lines))
    from ..store.attempts import may_run_the_same  # which only a known error should wait for

    return may_run_the_same(command, mended["command"])


def _fixes_of(tables: Tables, turn: Entry, signature: str) -> list[Fix]:
    from ..store.fixes import fixes_in  # which only a known error should wait for

    return [one for one in fixes_in(tables, turn) if one.signature == signature]


def _recollection(entry: Entry, account: Json, sources: Sequence[Entry]) -> Recollection:
    line = as_line({**about(entry), "by": entry.origin.agent, **account})
    return Recollection(FIX, line, "the same error came again", sources)
