"""Wallet keys and recovery phrases. The node holds a wallet, so 64 hex digits are a key unless the text says not."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from .bip39 import english
from .patterns import Span, is_declared_public, regex
from .values import reads_as_prose

# From 48 digits, which is past a commit id and an address. Past 128, 0x starts call data or bytecode.
_HEX = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))(?:0[xX][0-9a-fA-F]{48,128}|[0-9a-fA-F]{48,})(?![A-Za-z0-9])"
_KEYPAIR_BYTES = r"\[\s{0,9}(?:\d{1,3},\s{0,9}){63}\d{1,3}\s{0,9}\]"  # Solana's id.json
_GAP = r"""(?:[\s\d,.)"'|-]|\\n){1,16}"""
_WORD_RUN = rf"(?<![A-Za-z])[A-Za-z]{{3,8}}(?:{_GAP}[A-Za-z]{{3,8}}(?![A-Za-z])){{11,}}"
_WORD = r"[a-z\xc0-\u036f\u3040-\u30ff]{2,12}"
_LABELLED_PHRASE = (
    r"(?i:mnemonic|seed|(?:recovery|backup|secret|wallet)[ _-]?(?:phrase|words))(?i:[ _-]?(?:phrase|words))?"
    rf"""(?: is| are| was)?[\s:="'`*>\[(\\]{{1,12}}({_WORD}(?:,? {_WORD}){{11,23}})(?![a-z])"""
)
_SHORTEST_PHRASE = 12
_FEWEST_DISTINCT_WORDS = 8


def find(text: str) -> Iterator[Span]:
    yield from _keys(text)
    yield from _bare_phrases(text)
    for match in regex(_LABELLED_PHRASE).finditer(text):
        words = match[1].replace(",", "").split()
        if not reads_as_prose(words):
            yield match.span(1)
        elif not reads_as_prose(words[:_SHORTEST_PHRASE]):  # the sentence goes on after the phrase
            yield match.start(1), match.start(1) + len(" ".join(match[1].split()[:_SHORTEST_PHRASE]))


def _keys(text: str) -> Iterator[Span]:
    public_end = 0
    for match in regex(_HEX).finditer(text):
        is_padded_number = "0" * 20 in match[0][:24]
        if is_padded_number or is_declared_public(text, *match.span(), public_end):
            public_end = match.end()
        elif _could_be_a_key(match[0].lower().removeprefix("0x")):
            yield match.span()
    for match in regex(_KEYPAIR_BYTES).finditer(text):
        if len(set(match[0].split(","))) > 40 and sorted(numbers := _numbers(match[0])) != numbers:
            yield match.span()


def _could_be_a_key(digits: str) -> bool:
    """A long decimal number is none, and nor is filler such as aaaa."""
    return len(set(digits)) > 1 if len(digits) == 64 else len(set(digits)) > 8 and not digits.isdigit()


def _numbers(array: str) -> list[int]:
    return [int(number) for number in regex(r"\d+").findall(array)]


def _bare_phrases(text: str) -> Iterator[Span]:
    """The list has no "the", "a", "of", "and" or "is", so prose does not stay inside it for twelve words."""
    for run in regex(_WORD_RUN).finditer(text):
        words = regex(r"(?<!\\)[A-Za-z]{3,}|(?<=\\n)[A-Za-z]{3,}").finditer(text, *run.span())
        for listed, group in groupby(words, lambda word: word[0].lower() in english()):
            phrase = list(group)
            if listed and len(phrase) >= _SHORTEST_PHRASE and len({w[0] for w in phrase}) >= _FEWEST_DISTINCT_WORDS:
                yield phrase[0].start(), phrase[-1].end()
