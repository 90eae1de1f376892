"""What each turn is about, and how surely it opens a new subject. That splits a session into exchanges."""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable

from ..entries import TURN, Entry
from ..tables import Tables
from .matches import COMMON
from .outlines import GOES_ON, MAY_OPEN, OPENS, Outline, outlines_between
from .relevance import rarity
from .terms import telling, terms
from .vocabulary import ROUTINE_WORDS

MOST_ASKED, MOST_ANSWERED = 20, 24

_MOST_WEIGHED, _TURNS_BACK = 400, 3
_LINKED = 4.0  # what the rarities of shared terms must add up to, beyond COMMON
_LONG = 9  # terms of a prompt, of which some would be the last turns' if it went on
_FEWEST_TO_OPEN = 2  # terms of a prompt: "yes, do that" and "7" open no subject
_ROUTINE = frozenset(terms(ROUTINE_WORDS))
_SHIFT = re.compile(
    r"\b(?:unrelated|separately|moving on|switch(?:ing)? (?:gears|topics?)|by the way|btw|while you(?:'re| are)|^next\b"
    r"|(?:another|different|new|separate) (?:topic|subject|thing|task|question|bug|issue))",
    re.IGNORECASE,
)
_REPLY = re.compile(
    r"\W*(?:no|nope|not|never|yes|yeah|yep|but|actually|wait|hm+|close|closer|almost|better|still|that|it|those|they"
    r"|their|so|and|also|then|right|exactly|correct|agreed|what (?:about|if|happens)|same|don't|except|only|instead)\b",
    re.IGNORECASE,
)
_TASK = re.compile(
    r"(?:^|[.!?:,] )(?:(?:ok|okay|now|please|can you|could you|let's|lets),? )*(?:add|build|create|write|implement|fix"
    r"|generate|move|migrate|bump|upgrade|update|refactor|rename|set up|work out|investigate|look (?:at|into)|review"
    r"|show|send|store|log|validate|compute|convert|import|parse|schedule|support|hook up|design|draft"
    r"|explain|make|put|(?:we|i) (?:need|want)|help me)\b",
    re.IGNORECASE,
)
_ORDER = re.compile(r"[A-Z][a-z]+(?: up| out)? an? ")
_REFERS_BACK = re.compile(
    r"[^.!?]{0,80}?\b(?:it|they|them|their|those|these|too|though|still|again|instead)\b", re.IGNORECASE
)


def note_subject(tables: Tables, number: int, turn: Entry) -> None:
    """Call it for a session's turns in their order."""
    changed = " ".join(step["changed"] for step in turn.steps if "changed" in step)
    asked = _rarest(tables, terms(turn.text), MOST_ASKED)
    answered = _rarest(tables, (one for one in terms(f"{turn.reply} {changed}") if one not in asked), MOST_ANSWERED)
    before = list(outlines_between(tables, number - _TURNS_BACK, number - 1).values())
    row = (
        number,
        _opening(turn.text, asked, _link(tables, asked, answered, before)) if before else OPENS,
        " ".join(asked),
        " ".join(answered),
    )
    tables.execute("REPLACE INTO subjects VALUES (?, ?, ?, ?)", row)


def _rarest(tables: Tables, found: Iterable[str], count: int) -> list[str]:
    counts = dict(Counter(term for term in telling(found) if term not in _ROUTINE).most_common(_MOST_WEIGHED))
    frequencies, size = tables.frequencies(TURN, counts), tables.size(TURN)
    return heapq.nlargest(
        count, counts, key=lambda one: (1 + math.log(counts[one]) / 2) * rarity(frequencies[one], size)
    )


def _link(tables: Tables, asked: list[str], answered: list[str], before: list[Outline]) -> float:
    """Any two answers of an agent have words in common, so only those count that the person has used."""
    shared = {term for one in before for term in (*one.asked.intersection(answered), *one.terms.intersection(asked))}
    size = tables.size(TURN)
    return sum(max(0, rarity(count, size) - COMMON) for count in tables.frequencies(TURN, shared).values())


def _opening(prompt: str, asked: list[str], link: float) -> int:
    if _SHIFT.search(prompt[:80]):
        return OPENS
    if len(asked) < _FEWEST_TO_OPEN or _REPLY.match(prompt) or link > _LINKED:
        return GOES_ON
    is_a_task = (_TASK.search(prompt[:400]) or _ORDER.match(prompt)) and not _REFERS_BACK.match(prompt)
    return (
        OPENS
        if is_a_task or (len(asked) >= _LONG and link < _LINKED / 2)
        else MAY_OPEN
        if link < _LINKED / 2
        else GOES_ON
    )
