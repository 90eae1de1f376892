"""Finding the turns that quote a fact whole, but for its case, spacing, emphasis and full stop.

It goes by a digest, so that a fact can be recognised after its text has been deleted.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from .edits import LETTER, loosely
from .entries import TURN, Entry, key_of
from .index.terms import terms
from .places import TURNS_PLACE
from .tables import Tables

_EMPHASIS = str.maketrans("", "", "`*")
_SENTENCE_ENDS = " .!?\u3002"
_TOKEN = re.compile(rf"{LETTER}+|\S")
_INSIDE_A_WORD = re.compile(f"(?<={LETTER}){LETTER}")


class Quotation(NamedTuple):
    start: int
    """A digest of its first word, by which the few places to compare are found."""
    length: int
    digest: int

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(fact: str) -> Quotation:
        text = _plain(fact).rstrip(_SENTENCE_ENDS)
        first = _TOKEN.match(text)
        return Quotation(word_digest(first[0]) if first else -1, len(text), key_of(text))


class Quotations:
    def __init__(self, quotations: Iterable[Quotation]) -> None:
        self._digests: set[int] = set()
        self._lengths: dict[int, set[int]] = {}
        for start, length, digest in quotations:
            self._digests.add(digest)
            self._lengths.setdefault(start, set()).add(length)

    def are_in(self, turn: Entry) -> bool:
        """Whether any of them is."""
        return bool(self._digests) and any(
            self._are_in(_plain(side)) for side in (turn.text, turn.reply, turn.work_text)
        )

    def _are_in(self, text: str) -> bool:
        for token in _TOKEN.finditer(text):
            for length in self._lengths.get(word_digest(token[0]), ()):
                end = token.start() + length
                if key_of(text[token.start() : end]) in self._digests and not _INSIDE_A_WORD.match(text, end):
                    return True
        return False


def turns_quoting(tables: Tables, facts: Collection[str]) -> list[Entry]:
    """Oldest first."""
    wanted = list(map(_sure_terms, facts))
    if all(wanted):
        turns: Iterable[Entry] = {
            turn.id: turn for words in wanted for turn in tables.holding(TURN, TURNS_PLACE, words)
        }.values()
    else:
        turns = tables.newest(TURN, TURNS_PLACE)
    return sorted(filter(Quotations(map(Quotation.of, facts)).are_in, turns), key=lambda turn: turn.date)


@lru_cache(maxsize=16_384)
def word_digest(word: str) -> int:
    """Too short to tell the word from."""
    return zlib.crc32(word.encode(errors="replace")) & 0xFFFFF


def _sure_terms(fact: str) -> list[str]:
    """Those that the index has for any turn that quotes it. A word with a sign in it may be split in other ways."""
    return terms(" ".join(word for word in _plain(fact).split() if re.fullmatch(f"{LETTER}+[.,]?", word)))


def _plain(text: str) -> str:
    return loosely(text.translate(_EMPHASIS))
