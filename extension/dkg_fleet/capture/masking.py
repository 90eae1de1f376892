"""Takes the secrets out of a text. Each kind of secret has a file in secrets/, which only says where they are."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .secrets import (
    argument_lists,
    commands,
    key_blocks,
    labelled,
    languages,
    nearby,
    protocols,
    randomness,
    vendors,
    wallets,
)
from .secrets.patterns import MASK, Span

__all__ = ["MASK", "holds_credential", "masked"]

_KINDS = (key_blocks, vendors, labelled, languages, protocols, commands, argument_lists, wallets, randomness, nearby)
_MOST_PASSES = 8


def masked(text: str, known_secrets: Iterable[str]) -> str:
    """The text with MASK for each secret. It takes linear time, and masking the result changes nothing."""
    known = [secret for secret in known_secrets if _is_safe_to_replace(secret)]
    # A mask changes what stands beside its neighbours, and so can uncover another secret.
    for _pass in range(_MOST_PASSES):
        spans = [*_occurrences(text, known), *(span for kind in _KINDS for span in kind.find(text))]
        text, previous = _replaced(text, spans), text
        if text == previous:
            return text
    return MASK  # only a text built for it keeps uncovering more


def holds_credential(identifier: str, known_secrets: Iterable[str]) -> bool:
    """Only on sure signs, since hashes, random ids and words such as `token` are what identifiers are made of."""
    if any(secret in identifier for secret in known_secrets if _is_safe_to_replace(secret)):
        return True
    query = "".join(identifier.partition("?")[1:])
    return any((*vendors.find(identifier), *protocols.find(identifier), *labelled.find(query)))


def _is_safe_to_replace(secret: str) -> bool:
    """A short word or number also occurs in innocent text."""
    shortest = 8 if secret.isalpha() or secret.isdigit() else 5
    return len(secret.strip()) >= shortest and secret not in MASK


def _occurrences(text: str, secrets: list[str]) -> Iterator[Span]:
    for secret in secrets:
        end = 0
        while (start := text.find(secret, end)) >= 0:
            end = start + len(secret)
            yield start, end


def _replaced(text: str, spans: list[Span]) -> str:
    """Spans that overlap become one mask."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]
