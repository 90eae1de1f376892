"""How likely a sentence is to state what was settled. docs/benchmarks.md says how the weights were fitted."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from ..store.index.relevance import chance_of
from ..store.index.vocabulary import ROUTINE_WORDS

_PUNCTUATION = str.maketrans(dict.fromkeys(',.;:!?()*"`_/-', " ") | {"\u2019": "'"})
_DIGITS = frozenset("0123456789")
_SHORTEST_STEM, _LONGEST_ENDING = 3, 5


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_DONE = _words(
    "now set capped raised lowered switched changed added went gone uses instead replaces settled agreed decided fix"
    " fixed cause caused final summary i've"
)
_RULE = _words(
    "only never always must unless except until after before every each per when any without keeps stays stay keep"
    " whichever above below most least"
)
_UNITS = _words("ms seconds minute minutes hour hours days weeks months years kb mb gb percent")
_MEASURING = _words("was were had took found tried ran checked showed median measured about roughly did since")
_CHECKING = _words("test tests pass passes passing suite lint staging locally fixture commit committed pushed branch")
_HEDGING = _words("would could might but you your")
_ROUTINE = frozenset(f"{word}{ending}" for word in ROUTINE_WORDS.split() for ending in ("", "s", "es", "ed", "ted"))
_PROPOSING = ("i'd ", "i would ", "i suggest", "i propose", "i can ", "we could ")
_ACCEPTING = ("yes", "yeah", "yep", "ok", "fine", "good", "sure", "great", "nice", "agreed", "do it", "do that", "go")
# fmt: off
_IN_PASSING = (
    "let me", "i'll look", "i'll check", "i'll start", "i'm going", "i read", "i ran", "i looked", "looking",
    "checking", "thanks", "thank you", "want me", "shall i", "would you", "happy to", "feel free", "if you'd like",
    "if you want",
)
# fmt: on


class _Particulars(dict[str, float]):
    """How much each word sets a talk apart, from 0 to 1. A stem starts its word, which spares stemming every one."""

    def __init__(self, profile: Mapping[str, float]) -> None:
        self._profile, self._enough = profile, max(profile.values(), default=1) / 2
        self._starts = {term[:_SHORTEST_STEM] for term in profile}

    def __missing__(self, word: str) -> float:
        stem = word if word[:_SHORTEST_STEM] in self._starts else ""
        while stem and stem not in self._profile and len(stem) > max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING):
            stem = stem[:-1]
        return self.setdefault(word, min(1.0, self._profile[stem] / self._enough) if stem in self._profile else 0)


class Worth:
    def __init__(self, terms: Collection[str], profile: Mapping[str, float]) -> None:
        """The terms are those that were asked for, and the profile has the weights of the talk's own."""
        self._terms, self._particulars = terms, _Particulars(profile)
        self._of_a_term = 0.3 if profile else 1.5  # without one, only they tell what matters

    def of_turn(
        self, asked: Sequence[str], answered: Sequence[str], reply: str, *, is_first: bool
    ) -> tuple[list[float], list[float]]:
        """For each sentence of both sides. `reply` is the next prompt. A first answer that gets one seldom stands."""
        is_opening = is_first and bool(reply)
        start = -3.0 - 1.8 * is_opening
        accepted = 0.6 * (is_opening and reply.lower().startswith(_ACCEPTING))
        of_user = [start - 1.3 + self._log_odds(text.lower()) for text in asked]
        if is_first and asked:  # its best sentence says what all of this is about
            of_user[of_user.index(max(of_user))] += 2.5
        of_agent = [
            (
                start
                + accepted
                - 0.5 * place / len(answered)
                + any(map(text.__contains__, _PROPOSING))
                + self._log_odds(text)
            )
            for place, text in enumerate(map(str.lower, answered))
        ]
        return list(map(chance_of, of_user)), list(map(chance_of, of_agent))

    def _log_odds(self, text: str) -> float:
        words, has_number = set(text.translate(_PUNCTUATION).split()), not _DIGITS.isdisjoint(text)
        return (
            0.5 * min(4, sum(map(self._particulars.__getitem__, words)))
            + self._of_a_term * min(3, sum(map(text.__contains__, self._terms)))
            + 0.7 * has_number
            + 0.3 * (has_number and not _UNITS.isdisjoint(words))
            + 0.3 * ("`" in text)
            + 1.3 * ("now" in words)
            + 0.7 * min(2, len(_DONE & words))
            + 0.7 * min(2, len(_RULE & words))
            - 1.2 * min(2, len(_MEASURING & words))
            - 0.4 * min(2, len(_ROUTINE & words))
            - 0.7 * (not _CHECKING.isdisjoint(words))
            - 0.7 * (not _HEDGING.isdisjoint(words))
            - 3.0 * text.startswith(_IN_PASSING)
            - 0.9 * (text[0] in "|#" or text[-1] == "?")
            - 0.6 * max(0, 5 - len(words)) * (not has_number)
        )
