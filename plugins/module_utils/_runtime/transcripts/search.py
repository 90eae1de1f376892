"""Relevance: BM25 over whole sessions, from counts taken while each is read."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from ..errors import DkgError
from .messages import Change, Message, text_of

MOST_WORDS = 32
# Editing a file says more about a session than mentioning it.
_PATH_WEIGHT, _WRITTEN_WEIGHT = 5, 2
_SATURATION, _LENGTH_PENALTY = 1.2, 0.5
_BATCH = 64 * 1024
_SNIPPET_MARGIN = 80


class Query:
    def __init__(self, search: str) -> None:
        words = dict.fromkeys(word.strip("\"'`,;:.!?()[]{}") or word for word in search.lower().split())
        if len(words) > MOST_WORDS:
            raise DkgError(f"search has more than the limit of {MOST_WORDS} words. Give the telling ones.")
        self.patterns = [re.compile(_at_start_of_word(word)) for word in words]

    def snippet(self, text: str) -> str | None:
        for pattern in self.patterns:
            if match := re.search(pattern.pattern, text, re.IGNORECASE):
                return " ".join(text[max(0, match.start() - _SNIPPET_MARGIN) : match.end() + _SNIPPET_MARGIN].split())
        return None


class Tally:
    """How often one session has each word of a query."""

    def __init__(self, query: Query) -> None:
        self.counts = [0] * len(query.patterns)
        self.length = 0
        self._query = query
        self._batch: list[str] = []
        self._counted = 0

    def said(self, message: Message) -> bool:
        text = text_of(message)
        self._add(text)
        return bool(text)

    def changed(self, changes: list[Change]) -> None:
        for change in changes:
            self._add(f"{change.path}\n" * _PATH_WEIGHT + f"{change.new}\n" * _WRITTEN_WEIGHT)

    def flush(self) -> None:
        text = "\n".join(self._batch).lower()
        self.counts = [count + len(word.findall(text)) for count, word in zip(self.counts, self._query.patterns)]
        self._batch.clear()
        self._counted = self.length

    def _add(self, text: str) -> None:
        self._batch.append(text)
        self.length += len(text) + 1
        if self.length - self._counted > _BATCH:
            self.flush()


def scores(tallies: Sequence[Tally]) -> list[float]:
    """Zero for a session that has none of the words."""
    found_in = [sum(map(bool, counts)) for counts in zip(*(tally.counts for tally in tallies))]
    rarities = [math.log(1 + (len(tallies) - found + 0.5) / (found + 0.5)) for found in found_in]
    usual_length = (sum(tally.length for tally in tallies) + 1) / (len(tallies) or 1)

    def score(tally: Tally) -> float:
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * tally.length / usual_length)
        # A word counts in full for being there at all, so that repeating one cannot make up for lacking another.
        return sum(rarity * (1 + count / (count + damping)) for rarity, count in zip(rarities, tally.counts) if count)

    return [score(tally) for tally in tallies]


def _at_start_of_word(word: str) -> str:
    """`port` finds `ports` but not `import`. The look-behind comes last, or the search would be far slower."""
    literal = re.escape(word)
    return f"{literal}(?<![a-z0-9]{literal})" if re.match("[a-z0-9]", word) else literal
