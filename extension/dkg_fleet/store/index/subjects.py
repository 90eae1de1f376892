"""What each turn is about, and how likely it is to open a new subject. That splits a session into exchanges."""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable

from ..entries import TURN, Entry
from ..tables import Tables
from .outlines import OPENS, SURELY_OPENS, Span, rows_between
from .relevance import rarity
from .terms import routine_terms, telling, terms

MOST_ASKED, MOST_ANSWERED = 20, 24

_MOST_WEIGHED, _TURNS_BACK = 400, 4
_FEWEST_TO_OPEN = 2  # terms of a prompt: "yes, do that" and "7" open no subject
_LONG_ANSWER = 1500  # characters: the weights were fitted to few that are longer


def _signs(*weighted: tuple[float, str]) -> list[tuple[float, re.Pattern[str]]]:
    return [(weight, re.compile(pattern, re.IGNORECASE)) for weight, pattern in weighted]


# What each adds to the log-odds of a new subject. docs/benchmarks.md says how the weights were fitted.
_IN_THE_PROMPT = _signs(
    (
        0.8,  # it says so
        r"^.{0,100}\b(?:unrelated|separately|meanwhile|moving on|switch(?:ing)? (?:gears|topics?)|by the way|btw"
        r"|speaking of|while (?:you|that|we)|back (?:on|to)|look at this|got this|next[.,:]|^next|one more|last one"
        r"|(?:another|different|new|separate|next|last|other)(?: big| small)? "
        r"(?:topic|subject|thing|task|item|question|bug|issue|feature|problem))",
    ),
    (
        1.8,
        r"^.{0,190}\b(?:commit|uncommitted|push|PRs?|pull request|changelog|readme|rebase|bump|typo|ci|lint|flaky)\b",
    ),
    (0.6, r"```|\n.*(?:error|exception|panic|fail)|\b(?:says?|complain\w*|report\w*|wants?|ticket)\b"),
    (
        1.3,  # a task
        r"(?:^|[.!?:,] )(?:(?:ok|okay|now|please|can you|could you|let's|lets),? )*(?:add|build|create|write|implement"
        r"|fix|generate|move|migrate|bump|upgrade|update|refactor|rename|set up|work out|investigate|look (?:at|into)"
        r"|review|show|send|store|log|validate|compute|convert|import|parse|schedule|support|hook up|design|draft"
        r"|explain|make|put|(?:we|i) (?:need|want)|help me)\b",
    ),
    (
        -1.7,  # a reply
        r"^\W*(?:no|nope|not|never|yes|yeah|yep|but|actually|wait|hm+|close|closer|almost|better|still|that|it|those"
        r"|they|their|so|and|also|then|right|exactly|correct|agreed|what (?:about|if|happens)|same|don't|except|only"
        r"|instead)\b",
    ),
    (-0.5, r"^[^.!?]{0,80}?\b(?:it|they|them|their|those|these|too|though|still|again|instead)\b"),
    (-1.3, r"^.{0,190}\b(?:if|but|though|shouldn't|don't|won't|must|too|instead|rather|only|never|anyway)\b"),
)
_IN_THE_ANSWER = _signs(
    (
        -1.5,  # it gives way
        r"^\W*(?:you're right|fair|agreed|understood|then|true|right|good (?:point|catch)|makes sense|done|sorry"
        r"|that (?:rules|changes|breaks|would)|switched|changed|set|updated|it (?:would|does|could|did))\b",
    ),
    (-0.8, r"\bnow\b"),
)
_IN_THE_LAST_ANSWER = _signs((-0.7, r"\bI(?:'d| can| could|'ll| suggest| propose)|\bwe could|\bwould\b"))


def note_subject(tables: Tables, number: int, turn: Entry) -> None:
    """Call it for a session's turns in their order."""
    changed = " ".join(step["changed"] for step in turn.steps if "changed" in step)
    asked = _rarest(tables, terms(turn.text), MOST_ASKED)
    answered = _rarest(tables, (one for one in terms(f"{turn.reply} {changed}") if one not in asked), MOST_ANSWERED)
    before = rows_between(tables, number - _TURNS_BACK, number - 1)
    start = max((place for place, row in enumerate(before) if row[1] > OPENS), default=0)
    opening = _opening(tables, turn, asked, answered, Span(before[start:])) if before else SURELY_OPENS
    row = (number, round(opening, 1), " ".join(asked), " ".join(answered))
    tables.execute("REPLACE INTO subjects VALUES (?, ?, ?, ?)", row)


def _rarest(tables: Tables, found: Iterable[str], count: int) -> list[str]:
    counts = dict(Counter(term for term in telling(found) if term not in routine_terms()).most_common(_MOST_WEIGHED))
    frequencies, size = tables.frequencies(TURN, counts), tables.size(TURN)
    return heapq.nlargest(
        count, counts, key=lambda one: (1 + math.log(counts[one]) / 2) * rarity(frequencies[one], size)
    )


def _opening(tables: Tables, turn: Entry, asked: list[str], answered: list[str], before: Span) -> float:
    last_answer = "".join(one.reply[-400:] for one in tables.numbered(before.numbers[-1:]).values())
    own = {*asked, *answered}
    texts = (_IN_THE_PROMPT, turn.text[:600]), (_IN_THE_ANSWER, turn.reply[:2000]), (_IN_THE_LAST_ANSWER, last_answer)
    return (
        -4.4
        + 1.3 * math.log(1 + len(asked))
        + math.log(1 + min(len(turn.reply), _LONG_ANSWER))
        - 2 * (len(asked) < _FEWEST_TO_OPEN)
        - 3.2 * math.sqrt(_likeness(tables, own, set(before.terms)))
        - 2.8 * math.log(1 + len(own & before.terms.keys()))
        + 2.7 * math.log(len(before.numbers))  # more turns share more by chance
        + sum(weight for signs, text in texts for weight, sign in signs if sign.search(text))
    )


def _likeness(tables: Tables, one: set[str], other: set[str]) -> float:
    """Their cosine, with each term weighted by its rarity."""
    size = tables.size(TURN)
    squares = {
        term: max(0, rarity(count, size) - 1) ** 2 for term, count in tables.frequencies(TURN, one | other).items()
    }
    shared, own, others = (sum(map(squares.__getitem__, part)) for part in (one & other, one, other))
    return shared / math.sqrt((own + 1) * (others + 1))
