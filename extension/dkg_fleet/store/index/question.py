"""A prompt or a query, as the terms to look for."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from .prose import prose_of
from .terms import ends_of, fold, is_ideograph, routine_terms, telling, terms, words
from .vocabulary import INSTRUCTION_WORDS, RELATED_WORDS

END_LENGTH = 2000
MOST_TERMS = 48
LEAD_IN, PASSAGE = 60, 400
RELATED_WEIGHT, PASTED_WEIGHT = 0.6, 0.4

_SHORTEST_REQUEST = 2  # telling terms. "Hi there" and "One more thing" have fewer
_LONGEST_CHORE = 3  # terms
_SHORT_PASTE = 10  # terms, as of one line of an error
_LONGEST_PASTE = 50_000  # characters from each end, among which the request is looked for
_OF_REMEMBERING = ("decid", "decis", "recal", "remember", "remind")  # terms, which are seldom the subject
_RELATED = [(line.partition(":")[0], line) for line in reversed(RELATED_WORDS.splitlines())]


class Question:
    def __init__(self, text: str, *, is_prompt: bool = False) -> None:
        """Every word of a search is meant. A prompt may also have pastes and standing instructions."""
        self._text = ends_of(text, END_LENGTH)
        said = terms(self._text)
        prose = ends_of(prose_of(ends_of(text, _LONGEST_PASTE)) or text, END_LENGTH) if is_prompt else self._text
        typed = dict.fromkeys(terms(prose))
        own = _without_instructions(prose) if is_prompt else list(typed)
        asked = _at_most(own, MOST_TERMS)
        pasted = [term for term in dict.fromkeys(said) if term not in typed and not term.isdigit()]
        asked += _at_most(pasted, MOST_TERMS - len(asked))
        of_a_paste = max(PASTED_WEIGHT, min(1, _SHORT_PASTE / (len(pasted) or 1)))
        self.weights = {term: 1 if term in typed else of_a_paste for term in asked}
        """Less for those that are only in a long paste."""
        self.topics = {term: _related_to(term) for term in asked}
        """Each term of the question, with those that are related to it."""
        self.searched = list(dict.fromkeys(word for term in asked for word in (term, *self.topics[term])))
        each = words(self._text)
        alone = {word[-1] for word in each if word}
        self._wholes = {part: word[-1] for word in each for part in word[:-1] if part not in alone}
        self.pairs = [pair for pair in dict.fromkeys(zip(said, said[1:])) if set(pair) <= self.topics.keys()]
        """The terms that follow each other."""
        self.key_terms = [term for term in telling(asked) if not _is_vague(term)] or telling(asked)
        """Those that say what the question is about."""

    @property
    def is_a_chore(self) -> bool:
        """Such as "run the tests", which many exchanges have the words of. A question may be about just that."""
        is_asked = "?" in self._text or self._text.lower().startswith(("how", "wh"))
        return not is_asked and len(self.key_terms) <= _LONGEST_CHORE and routine_terms().issuperset(self.key_terms)

    def word_of(self, term: str) -> str:
        """Itself, unless the question has it only as a part of a name. "GitHub" is one word, and not three."""
        return self._wholes.get(term, term)

    def excerpt(self, text: str, limit: int) -> str:
        """The text on one line. If that is too long, the part that holds most of the question's terms."""
        line = " ".join(text.split())
        if len(line) <= limit:
            return line
        start = self._best_start(line, limit - LEAD_IN) - LEAD_IN
        if start > 0:
            line = "... " + line[max(start, line.find(" ", start, start + LEAD_IN) + 1) :]
        return line if len(line) <= limit else line[: limit - 3] + "..."

    def reason_for(self, held: Collection[str]) -> str:
        """Why a text with these terms was found, in the question's own words."""
        wanted = {term for term in self.key_terms if term in held or any(one in held for one in self.topics[term])}
        spelt = {term: word for word in reversed(self._text.split()) for term in terms(word) if term in wanted}
        typed = {term: spelt[term].strip(".,;:!?") for term in self.key_terms if term in spelt}
        shared = [word if word.isalpha() else term for term, word in typed.items()][:8]
        return f"it shares words with the prompt: {', '.join(shared)}" if shared else "it is related to the prompt"

    def nearest_in(self, text: str, held: Collection[str]) -> set[str]:
        """The most of the held terms that stand in one passage. One that is spelt otherwise there counts anywhere."""
        folded = fold(text)
        found = sorted((at, term) for term in held for at in _places_of(term, folded))
        passages = (
            {term for at, term in found[n : n + MOST_TERMS] if at < start + PASSAGE}
            for n, (start, _rest) in enumerate(found)
        )
        return max(passages, key=len, default=set()) | {term for term in held if term not in folded}

    def _best_start(self, line: str, width: int) -> int:
        weights = {related: 1 for term in self.key_terms for related in self.topics[term]}
        weights |= dict.fromkeys(self.topics, 1) | dict.fromkeys(self.key_terms, 3)
        found, offset = [], 0
        for word in line.split(" "):
            for piece in range(0, len(word), LEAD_IN):  # a whole paragraph of Chinese is one such word
                held = weights.keys() & terms(word[piece : piece + LEAD_IN + 1])
                found += [(offset + piece, term) for term in held]
            offset += len(word) + 1

        def weight(first: int) -> int:
            near = found[first : first + MOST_TERMS]
            return sum(weights[term] for term in {term for at, term in near if at < found[first][0] + width})

        return found[max(range(len(found)), key=weight)][0] if found else 0


def _without_instructions(prose: str) -> list[str]:
    """Its terms, less those with which a later sentence says how to work. That takes another which says on what."""
    opening, *later = re.split(r"(?<=[.?!])\s|\n", prose)
    found, lowered = terms(opening), " ".join(later).lower()
    instructions = set(terms(" ".join(word for word in INSTRUCTION_WORDS.split() if word[:4] in lowered)))
    for sentence in later:
        said = terms(sentence)
        follows_a_request = len(telling(found)) >= _SHORTEST_REQUEST
        is_instruction = len(instructions.intersection(said)) >= 3 and not sentence.rstrip().endswith("?")
        found += (term for term in said if not (follows_a_request and is_instruction and term in instructions))
    return list(dict.fromkeys(found))


def _at_most(found: list[str], count: int) -> list[str]:
    """From both ends."""
    return found if len(found) <= count else found[: count - count // 2] + found[len(found) - count // 2 :]


def _places_of(term: str, text: str) -> Iterator[int]:
    at = -1
    for _occurrence in range(MOST_TERMS // 4):
        if (at := text.find(term, at + 1)) < 0:
            return
        yield at


def _related_to(term: str) -> list[str]:
    """A stem starts as its word does, so few lines have to be stemmed."""
    for heads, line in _RELATED if term[:3] in RELATED_WORDS else ():
        if term[:3] in heads and term in terms(heads):
            return [other for other in terms(line) if other != term]
    return []


def _is_vague(term: str) -> bool:
    return term in _OF_REMEMBERING or is_ideograph(term) or (len(term) == 1 and term.isdigit())
