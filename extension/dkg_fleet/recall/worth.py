"""How likely a sentence is to state what was settled. docs/benchmarks.md says how the weights were fitted."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..store.index.relevance import chance_of
from ..store.index.vocabulary import ROUTINE_WORDS

_PUNCTUATION = str.maketrans(dict.fromkeys(',.;:!?()*"`_/-', " ") | {"\u2019": "'"})
_DIGITS = frozenset("0123456789")
_START = 4  # letters, by which a word is taken for a term. That spares stemming every one

# What a word adds to the log-odds.
_SIGNS = {
    word: weight
    for weight, words in (
        (-0.2, ROUTINE_WORDS),
        (
            -0.5,
            "test tests tested pass passes passing suite lint staging locally fixture commit committed pushed branch",
        ),
        (-0.9, "would could might will won't but still like because you your"),
        (-1.0, "was were had been took found tried ran checked showed shows median measured about roughly did since"),
        (0.5, "only never always must unless except until after before every each per when any without whichever"),
        (0.5, "keep keeps kept stay stays above below beyond most least minimum maximum wins"),
        (0.6, "ms seconds minute minutes hour hours days weeks months years"),
        (0.7, "set capped raised lowered switched changed added gone use uses instead replace replaces replaced make"),
        (0.7, "settled agreed decided rule fix fixed cause caused final summary i've"),
        (1.0, "i'd suggest propose"),
        (1.5, "now"),
    )
    for word in words.split()
}
_ACCEPTING = ("yes", "yeah", "yep", "ok", "fine", "good", "sure", "great", "nice", "agreed", "do it", "do that", "go")
_CONFIRMING = ("done", "ok", "implemented", "changed", "updated", "added", "applied", "both")
# fmt: off
_IN_PASSING = (
    "let me", "i'll look", "i'll check", "i'll start", "i'm going", "i read", "i ran", "i looked", "looking",
    "checking", "thanks", "thank you", "want me", "shall i", "would you", "happy to", "feel free", "if you'd like",
    "if you want",
)
# fmt: on


class Worth:
    def __init__(self, terms: Collection[str], profile: Mapping[str, float], turns: int) -> None:
        """The terms are those that were asked for, and the profile has the weights of the talk's own."""
        enough = max(profile.values(), default=1) / 2
        self._particulars = {
            start: weight / enough if weight < enough else 1
            for term, weight in profile.items()
            for start in _starts_of(term)
        }
        self._terms, self._of_a_term = terms, 0.25 if profile else 1.5  # without one, only they tell what matters
        self._base = -2.7 - 0.5 * math.log(turns)  # a longer talk does not settle more

    def of_turn(
        self, asked: Sequence[str], answered: Sequence[str], before: str | None, reply: str
    ) -> tuple[list[float], list[float]]:
        """For each sentence of both sides. `before` is the last answer, or None, and `reply` is the next prompt."""
        is_opening = before is None and bool(reply)  # a first answer that gets a reply seldom stands
        start = self._base - 1.6 * is_opening
        of_prompt = -0.9 if before is None else _as_a_ruling(before, " ".join(answered))
        of_user = [start + of_prompt + one for one in self._log_odds(asked, 1)]
        if before is None and asked:  # its best sentence says what all of this is about
            of_user[of_user.index(max(of_user))] += 2.5
        start += 0.6 * reply.lower().startswith(_ACCEPTING)
        of_agent = [start + one for one in self._log_odds(answered, 1.8 if is_opening else 1)]
        return list(map(chance_of, of_user)), list(map(chance_of, of_agent))

    def _log_odds(self, sentences: Sequence[str], of_a_name: float) -> Iterator[float]:
        particulars = self._particulars
        for text in map(str.lower, sentences):
            words = set(text.translate(_PUNCTUATION).split())
            yield (
                0.8 * math.log(0.3 + sum([particulars.get(word[:_START], 0) for word in words]))
                + sum(map(_SIGNS.__getitem__, _SIGNS.keys() & words))
                + self._of_a_term * min(3, sum(map(text.__contains__, self._terms)))
                + 0.6 * (not _DIGITS.isdisjoint(text))
                + of_a_name * ("`" in text or "_" in text or "**" in text)
                - 0.8 * ("/" in text)
                - 3.0 * text.startswith(_IN_PASSING)
                - 1.3 * (text[0] in "|#" or text[-1] == "?")
            )


def _as_a_ruling(before: str, answer: str) -> float:
    """What a prompt adds if it settles the matter itself: it answers a question, or the agent only confirms it."""
    brevity = 5.2 - math.log(20 + len(answer))
    return 0.9 * brevity + 0.9 * answer.lower().startswith(_CONFIRMING) + ("?" in before[-100:])


def _starts_of(term: str) -> Sequence[str]:
    """Of the words that have it as their stem."""
    return (term[:_START],) if len(term) >= _START else (term, f"{term}e", f"{term}s", f"{term}i", f"{term}y")
