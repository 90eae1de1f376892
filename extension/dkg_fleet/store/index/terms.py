"""Text as search terms, the same for what is stored and for what is asked.

The index holds these terms, so a change to them needs a migration that makes it anew.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain

from .vocabulary import COMMON_WORDS, IRREGULAR_FORMS, KOREAN_PARTICLES, ROUTINE_WORDS, STOP_WORDS

LONGEST_TERM = 64
# Accents of Latin, Greek and Cyrillic, vowel points of Hebrew and Arabic, and variation selectors. Other marks, such as
# the vowels of Hindi or Thai, are a part of their word.
_OPTIONAL_MARKS = "[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\ufe00-\ufe0f]"
_PLAIN_LETTERS = str.maketrans(
    {"\u00f8": "o", "\u0142": "l", "\u0111": "d", "\u0131": "i", "\u00e6": "ae", "\u0153": "oe"}
)
_HAN, _HIRAGANA, _KATAKANA = "\u3005\u3400-\u9fff\U00020000-\U0003134f", "\u3041-\u309f", "\u30a1-\u30ff"
_HANGUL, _SOUTHEAST_ASIAN = "\uac00-\ud7a3", "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
_SCRIPT_RUN = (
    f"(?P<han>[{_HAN}]+)|(?P<hiragana>[{_HIRAGANA}]+)|(?P<katakana>[{_KATAKANA}]+)|(?P<hangul>[{_HANGUL}]+)"
    f"|(?P<southeast_asian>[{_SOUTHEAST_ASIAN}]+)|[^ {_HAN}{_HIRAGANA}{_KATAKANA}{_HANGUL}{_SOUTHEAST_ASIAN}]+"
)
_ASCII_WORD = re.compile("[A-Za-z0-9_-]+")
_IDENTIFIER_BREAK = re.compile("[_-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")
_ENGLISH_ENDINGS = [
    re.compile(f"(?<=...)({end})$") for end in ("ing|ed|(?<!s)s", "ment|ion|ly", "[eiy]{1,3}", r"(?<=([a-z]))\2")
]
_RUSSIAN_VOWELS = "\u0430\u0435\u0438\u043e\u0443\u044b\u044c\u044e\u044f"
_RUSSIAN_ENDING = f"(?<=...)[{_RUSSIAN_VOWELS}]{{1,2}}([\u0432\u043c\u0445]|\u043c\u0438)?$"
_ARABIC_ARTICLE = "^[\u0648\u0628\u0641\u0643]?\u0627\u0644(?=..)"


def terms(text: str) -> list[str]:
    """In the order of the text, with repeats."""
    return list(chain.from_iterable(map(_terms_of, text.split())))


def words(text: str) -> list[list[str]]:
    """The terms of each word of Latin letters. A name like GitHub has several, of which the last is the whole."""
    return [list(_terms_of(word)) for word in _ASCII_WORD.findall(text.replace("-", " ").replace("_", " "))]


def ends_of(text: str, length: int) -> str:
    """That many characters of each. A long text says what it wants at the start or at the end."""
    return f"{text[:length]} {text[-length:]}" if len(text) > 2 * length else text


def telling(found: Iterable[str]) -> list[str]:
    """The terms that say what a text is about."""
    return [term for term in found if term not in _common_terms(term[:2] if term.isascii() else "")]


@cache
def routine_terms() -> frozenset[str]:
    return frozenset(terms(ROUTINE_WORDS))


def fold(text: str) -> str:
    """Without case, accents, or the differences between Unicode's ways to write one character."""
    return text.lower() if text.isascii() else _unaccented(text.casefold()).lower().translate(_PLAIN_LETTERS)


def is_ideograph(term: str) -> bool:
    return len(term) == 1 and unicodedata.name(term, "").startswith("CJK")


@cache
def _common_words() -> dict[str, list[str]]:
    """By their first two letters, which are their terms' too. Other alphabets have rules that take time to load."""
    words = defaultdict(list)
    for word in COMMON_WORDS.split():
        words[word[:2] if word.isascii() else ""].append(word)
    return words


@cache
def _common_terms(start: str) -> frozenset[str]:
    return frozenset(terms(" ".join(word for word in _common_words().get(start, ()))))


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub(_OPTIONAL_MARKS, "", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=16_384)
def _terms_of(chunk: str) -> tuple[str, ...]:
    """The terms of what stands between two spaces."""
    found = chain.from_iterable(map(_word, _ASCII_WORD.findall(chunk))) if chunk.isascii() else _any_script(chunk)
    return tuple(found)


def _any_script(chunk: str) -> Iterator[str]:
    for run in re.finditer(_SCRIPT_RUN, "".join(map(_word_character, _unaccented(chunk)))):
        text, script = run[0], run.lastgroup
        if script is None:
            yield from _word(text)
        elif script == "han":
            # One ideograph can be a word. It is looked up as a prefix of these, so the last needs a term of its own.
            yield from (text[start : start + 2] for start in range(len(text)))
        elif script == "hangul":
            yield from _ngrams(_without_particles(text), 2)
        elif script == "katakana":
            yield from _ngrams(text, 2)
        elif script == "southeast_asian" or len(text) > 1:  # one hiragana alone is a particle
            yield from _ngrams(text, 3)


@lru_cache(maxsize=8192)
def _word_character(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] in "LMN" or character in "_-":
        return character
    # Joiners and soft hyphens stand inside a word, and a zero-width space between two.
    return "" if category == "Cf" and character != "\u200b" else " "


def _ngrams(text: str, length: int) -> list[str]:
    """Where no space marks the words, each few characters count as one."""
    return [text[start : start + length] for start in range(max(1, len(text) - length + 1))]


def _without_particles(word: str) -> str:
    for _particle in range(3):  # particles stack
        word = word.removesuffix(next((end for end in KOREAN_PARTICLES if word[1:].endswith(end)), ""))
    return word


def _word(word: str) -> list[str]:
    """An identifier gives its parts and then itself, the same for parse_config, parse-config and parseConfig."""
    parts = [fold(part) for part in _IDENTIFIER_BREAK.split(word) if part]
    if len(parts) > 1:
        parts.append("".join(parts))
    return [_stem(part) for part in parts if part not in STOP_WORDS and 0 < len(part) <= LONGEST_TERM]


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    if not word.isascii():
        return re.sub(_ARABIC_ARTICLE, "", re.sub(_RUSSIAN_ENDING, "", word))
    if not word.isalpha():  # a number, a version or a hash
        return word
    word = IRREGULAR_FORMS.get(word, word)
    for ending in _ENGLISH_ENDINGS:
        word = ending.sub("", word)
    return word
