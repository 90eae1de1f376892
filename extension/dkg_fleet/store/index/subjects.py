"""What each turn is about, and how likely it is to open a new subject. That splits a session into exchanges."""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from ..entries import TURN, Entry
from ..tables import Tables
from .frequencies import turns_of
from .outlines import OPENS, SURELY_OPENS, Row, Span, rows_between
from .prose import prose_of
from .relevance import rarity
from .revisions import signs_of_revision
from .terms import routine_terms, telling, terms
from .vocabulary import TASK

MOST_ASKED, MOST_ANSWERED = 20, 24

_MOST_WEIGHED, _TURNS_BACK = 400, 4
_FEWEST_TO_OPEN = 2  # terms of a prompt: "yes, do that" and "7" open no subject
_LONG_ANSWER = 800  # characters: the weights were fitted to few that are longer

_Sign = tuple[float, int, re.Pattern[str]]


def _sign(weight: float, pattern: str, times: int = 1) -> _Sign:
    """What it adds to the log-odds of a new subject, for up to that many different matches."""
    return weight, times, re.compile(pattern)


# docs/benchmarks.md says how the weights were fitted.
_IN_THE_PROMPT = (
    _sign(
        1.45,  # it says so
        r"^.{0,100}\b(?:unrelated|separately|meanwhile|moving on|switch(?:ing)? (?:gears|topics?)|by the way|btw"
        r"|speaking of|while (?:you|that|we)|back (?:on|to)|look at this|got this|next[.,:]|^next|one more|last one"
        r"|(?:another|different|new|separate|next|last|other)(?: big| small)? "
        r"(?:topic|subject|thing|task|item|question|bug|issue|feature|problem))",
    ),
    _sign(
        2.7,  # a chore
        r"^.{0,190}\b(?:commit|uncommitted|push|prs?|pull request|changelog|readme|rebase|bump|typo|ci|lint|flaky)\b",
    ),
    _sign(0.8, r"\n.*(?:error|exception|panic|fail)|\b(?:says?|complain\w*|report\w*|wants?|ticket)\b"),
    _sign(0.8, TASK),
    _sign(
        -0.6,  # a reply
        r"^\W*(?:no|nope|not|never|yes|yeah|yep|but|actually|wait|hm+|close|closer|almost|better|still|that|it|those"
        r"|they|their|so|and|also|then|right|exactly|correct|agreed|what (?:about|if|happens)|same|don't|except|only"
        r"|instead)\b",
    ),
    _sign(-2.5, r"^\W*(?:\w+[.,] )?(?:do (?:it|that|both|the)|go (?:ahead|on|with|for)|use|keep|try|make it)\b"),
    _sign(-6.0, r"^\W*(?:\w+[.,] )?(?:revert|undo|roll back) (?:it|that|this|the last)\b"),
    _sign(-1.3, r"[.!?] (?:and|but)\b"),
    _sign(-0.45, r"\b(?:it|them|they|those|ones|that|same)\b", 2),
    _sign(-0.6, r"^.{0,190}\b(?:if|but|though|shouldn't|don't|won't|must|too|instead|rather|only|never|anyway)\b"),
)
_IN_THE_ANSWER = (
    _sign(
        -1.1,  # it gives way
        r"^\W*(?:you're right|fair|agreed|understood|then|true|right|good (?:point|catch)|makes sense|done|sorry"
        r"|that (?:rules|changes|breaks|would)|switched|changed|set|updated|it (?:would|does|could|did))\b",
    ),
)
_AT_THE_END_OF_THE_LAST_ANSWER = (
    _sign(
        0.7,  # the work is done
        r"\b(?:now|updated|added|removed|changed|replaced|implemented|fixed|done|committed|i've)\b",
        2,
    ),
    _sign(-0.8, r"\b(?:i'd|we'd|i'll|would|could|i can|we can|suggest|propose|then)\b", 2),
    _sign(-1.8, r"(?s)\?.{0,150}$"),
)


def note_subject(tables: Tables, number: int, turn: Entry) -> None:
    """Call it for a session's turns in their order."""
    changed = " ".join(step["changed"] for step in turn.steps if "changed" in step)
    prose = turn._replace(text=prose_of(turn.text), reply=prose_of(turn.reply))
    asked = _rarest(tables, terms(prose.text), MOST_ASKED)
    answered = _rarest(tables, (one for one in terms(f"{prose.reply} {changed}") if one not in asked), MOST_ANSWERED)
    before = rows_between(tables, number - _TURNS_BACK, number - 1)
    has_pasted = prose.text.split() != turn.text.split()
    opening = _opening(tables, prose, asked, answered, before, has_pasted=has_pasted) if before else SURELY_OPENS
    revising, units = signs_of_revision(prose.whole_text)
    row = (number, round(opening, 1), " ".join(asked), " ".join(answered), revising, " ".join(units))
    tables.execute("REPLACE INTO subjects VALUES (?, ?, ?, ?, ?, ?)", row)


def _rarest(tables: Tables, found: Iterable[str], count: int) -> list[str]:
    counts = dict(Counter(term for term in telling(found) if term not in routine_terms()).most_common(_MOST_WEIGHED))
    frequencies, size = tables.frequencies.of_terms(TURN, counts), tables.frequencies.size(TURN)
    return heapq.nlargest(
        count, counts, key=lambda one: (1 + math.log(counts[one]) / 2) * rarity(frequencies[one], size)
    )


def _opening(
    tables: Tables, turn: Entry, asked: list[str], answered: list[str], before: list[Row], *, has_pasted: bool
) -> float:
    recent = Span(before)
    last_answer = "".join(prose_of(one.reply) for one in tables.numbered(recent.numbers[-1:]).values())
    start = max((place for place, opening in enumerate(recent.openings) if opening > OPENS), default=0)
    own, exchange, last, three = {*asked, *answered}, *({*Span(before[one:]).terms} for one in (start, -1, -3))
    corpus = turns_of(turn.origin.project)
    size, frequencies = tables.frequencies.size(corpus), tables.frequencies.of_terms(corpus, own.union(recent.terms))
    squares = {term: max(0, rarity(count, size) - 1) ** 2 for term, count in frequencies.items()}
    texts = map(str.lower, (turn.text[:600], turn.reply[:600], last_answer[-400:]))
    return (
        -3.8
        + 1.1 * math.log(1 + len(asked))
        + 0.5 * math.log(1 + len(answered))
        + 0.63 * math.log(20 + min(len(last_answer), _LONG_ANSWER))
        + 0.8 * has_pasted
        - 2.1 * (len(before) == 1)
        - 2.5 * (len(asked) < _FEWEST_TO_OPEN and not has_pasted)
        - 5.6 * math.sqrt(_likeness(own, exchange, squares))
        - 3.8 * math.sqrt(_likeness(own, three, squares))
        - 1.15 * math.log(1 + len(own & last))
        + sum(map(_weight_of, (_IN_THE_PROMPT, _IN_THE_ANSWER, _AT_THE_END_OF_THE_LAST_ANSWER), texts))
    )


def _weight_of(signs: Iterable[_Sign], text: str) -> float:
    return sum(weight * min(times, len({*sign.findall(text)})) for weight, times, sign in signs)


def _likeness(one: set[str], other: set[str], squares: Mapping[str, float]) -> float:
    """Their cosine, given the square of each term's weight."""
    shared, own, others = (sum(map(squares.__getitem__, part)) for part in (one & other, one, other))
    return shared / math.sqrt((own + 1) * (others + 1))
