"""How likely a sentence is to state what was settled. docs/benchmarks.md says how the weights were fitted."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import itemgetter

from ..store.index.relevance import chance_of
from ..store.index.vocabulary import ROUTINE_WORDS

_PUNCTUATION = str.maketrans(dict.fromkeys(',.;:!?()*"`_/-', " ") | {"\u2019": "'"})
_DIGITS = frozenset("0123456789")
_SNIPPET = 120  # characters of code, which may be the very setting or command
_OF_A_REFUSAL = -1.0
_START = 4  # letters, by which a word is taken for a term. That spares stemming every one
_start_of = itemgetter(slice(_START))

# What a word adds to the log-odds.
_SIGNS = {
    word: weight
    for weight, words in (
        (-0.1, ROUTINE_WORDS),
        (-0.3, "changed added updated removed existing"),
        (-0.7, "test tests tested pass passes passing suite lint staging locally fixture fixtures mock simulated docs"),
        (-0.7, "commit committed pushed branch would could might will won't but like because you your"),
        (-0.95, "me my our we're i'm his her some people someone something want see too though fine that's this how"),
        (-1.2, "was were had took found tried ran showed shows median about roughly did got went"),
        (0.5, "ms seconds minutes hours days weeks months years characters"),
        (0.5, "settled agreed decided rule fix fixed cause caused final summary i've"),
        (0.55, "keep keeps kept stay stays above beyond most least minimum maximum wins"),
        (0.6, "only never always must unless except until after every each per any without whichever plus or exempt"),
        (0.7, "set capped raised lowered switched gone use using instead replace replaces replaced make goes requires"),
        (1.0, "now"),
        (1.3, "i'd i'll we'll suggest propose"),
    )
    for word in words.split()
}
_ACCEPTING = ("yes", "yeah", "yep", "ok", "fine", "good", "sure", "great", "nice", "agreed", "do it", "do that", "go")
_CONFIRMING = ("done", "ok", "implemented", "changed", "updated", "added", "applied", "both")
_REFUSING = (
    *("not doing", "not going to", "don't want", "don't do", "forget it", "forget that"),
    *("revert", "reverting", "undo", "scrap"),
)
_CONCLUDING = ("then ", "so ", "in that case")
# fmt: off
_IN_PASSING = (
    "let me", "i'll look", "i'll check", "i'll start", "i'm going", "i read", "i ran", "i looked", "looking",
    "checking", "thanks", "thank you", "want me", "shall i", "would you", "happy to", "feel free", "if you'd like",
    "if you want",
)
# fmt: on


Sentences = Sequence[tuple[str, bool]]
"""Each with whether it is prose."""


class Worth:
    def __init__(self, terms: Collection[str], profile: Mapping[str, float], turns: int, *, is_change: bool) -> None:
        """The terms are those that were asked for, and the profile has the weights of the talk's own."""
        enough = max(profile.values(), default=1) / 2
        self._particulars = {
            start: weight / enough if weight < enough else 1
            for term, weight in profile.items()
            for start in _starts_of(term)
        }
        self._terms, self._of_a_term = terms, 0.15 if profile else 1.5  # without one, only they tell what matters
        self._base = -2.3 - 0.8 * math.log(turns)  # a longer talk does not settle more
        self._is_change = is_change

    def of_turn(
        self, asked: Sentences, answered: Sentences, before: str | None, reply: str
    ) -> tuple[list[float], list[float]]:
        """For each sentence of both sides. `before` is the last answer, or None, and `reply` is the next prompt."""
        is_opening = before is None and bool(reply)  # a first answer that gets a reply seldom stands
        answer = " ".join(text for text, is_prose in answered if is_prose)
        of_prompt = -2.4 if before is None else 0.6 + _as_a_ruling(before, answer)
        of_user = [self._base + of_prompt + one for one in self._log_odds(asked)]
        if before is not None:  # its tone must not hide a refusal
            of_user = [max(one, _OF_A_REFUSAL) if _refuses(*said) else one for one, said in zip(of_user, asked)]
        elif asked:
            if self._is_change:  # which is often asked for with its new value
                of_user = [one + 1.4 * (not _DIGITS.isdisjoint(said[0])) for one, said in zip(of_user, asked)]
            of_user[of_user.index(max(of_user))] += 2.0  # its best sentence says what all of this is about
        of_answer = -1.35 * is_opening + 0.65 * reply.lower().startswith(_ACCEPTING)
        of_agent = [self._base + of_answer + one for one in self._log_odds(answered)]
        return list(map(chance_of, of_user)), list(map(chance_of, of_agent))

    def _log_odds(self, sentences: Sentences) -> Iterator[float]:
        particulars, has_pasted = self._particulars, not all(is_prose for _text, is_prose in sentences)
        for written, is_prose in sentences:
            text = written.lower()
            words = set(text.translate(_PUNCTUATION).split())
            yield (
                math.log(0.3 + sum(filter(None, map(particulars.get, map(_start_of, words)))))
                + sum(map(_SIGNS.__getitem__, _SIGNS.keys() & words))
                + self._of_a_term * min(3, sum(map(text.__contains__, self._terms)))
                + 0.4 * (not _DIGITS.isdisjoint(text))
                + 0.8 * ("`" in text or "_" in text or "**" in text)
                + 0.45 * ("-" in text[1:])
                - 0.9 * ("/" in text)
                + 1.2 * text.startswith(_CONCLUDING)
                - 3.0 * text.startswith(_IN_PASSING)
                - 1.7 * (text[0] == "#" or text[-1] == "?" or (text[0] == "|" and not is_prose))
                - (0 if is_prose else 0.8 if text[0] == "`" and len(text) < _SNIPPET else 2.5)
                - 0.8 * has_pasted  # the prose beside it mostly explains it
                - 1.5 * text.startswith("- `")  # as in a list of changed files
            )


def _as_a_ruling(before: str, answer: str) -> float:
    """What a prompt adds if it settles the matter itself: it answers a question, or the agent only confirms it."""
    brevity = 5.2 - math.log(20 + len(answer))
    return brevity + answer.lower().startswith(_CONFIRMING) + ("?" in before[-100:])


def _refuses(sentence: str, is_prose: bool) -> bool:
    text = f" {sentence.lower().translate(_PUNCTUATION)} "
    return is_prose and (text.strip() in ("no", "nope", "nah") or any(f" {one} " in text for one in _REFUSING))


def _starts_of(term: str) -> Sequence[str]:
    """Of the words that have it as their stem."""
    return (term[:_START],) if len(term) >= _START else (term, f"{term}e", f"{term}s", f"{term}i", f"{term}y")
