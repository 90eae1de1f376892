"""What mended an error before."""

from __future__ import annotations

from collections.abc import Sequence

from ..shared.text import Json
from ..store.entries import Entry, Scope
from ..store.index.signatures import menders_of
from ..store.index.terms import telling, terms
from ..store.recollections import FIX, Recollection, Shown
from ..store.tables import Tables
from ..store.visibility import Visibility
from .lines import about, as_line
from .sentences import Talk, condensed

_ROOM_OF_STEPS, _ROOM_OF_WORDS, _LONGEST_COMMAND = 600, 400, 200


def fixes_for(tables: Tables, scope: Scope, shown: Shown, lines: Sequence[str]) -> list[Recollection]:
    """This project's newest for an error in these lines, unless the model has one for that error before it."""
    visibility = Visibility(tables, scope)
    for signature, key in menders_of(tables, lines):
        entry = next(tables.where("key = ?", key))
        if not visibility.shows(entry) or scope.is_foreign(entry.origin):
            continue
        if scope.has_in_context(entry) or as_line({"error": signature})[1:-1] in shown.lines:
            return []
        if fix := entry.details.get("fix") or fix_in(tables, entry, signature):
            line = as_line({**about(entry), "by": entry.origin.agent, **fix})
            return [Recollection(FIX, line, "the same error came again", [entry])]
    return []


def fix_in(tables: Tables, turn: Entry, signature: str) -> Json | None:
    from ..store.fixes import fixes_in  # which only a known error should wait for

    if not (fix := next((one for one in reversed(fixes_in(tables, turn)) if one.signature == signature), None)):
        return None
    steps = [step[:_LONGEST_COMMAND] for step in fix.remedy]
    while sum(map(len, steps)) > _ROOM_OF_STEPS:
        del steps[0]
    (words,) = condensed([Talk([turn._replace(text="")], telling(terms(signature)))], _ROOM_OF_WORDS)
    return {
        "error": signature,
        "failed": fix.failed["command"][:_LONGEST_COMMAND],
        "steps_left_out": fix.left_out + len(fix.remedy) - len(steps),
        "mended_by": steps,
        "then_worked": fix.succeeded["command"][:_LONGEST_COMMAND],
        "agent_said": words[0]["agent"] if words else "",
    }
