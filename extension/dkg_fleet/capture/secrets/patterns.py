"""What the kinds share.

To stay linear, a pattern either bounds its repeats, or starts only where a run starts, or cannot fail after a repeat.
"""

from __future__ import annotations

import re
from functools import cache

Span = tuple[int, int]

MASK = "[masked]"
BLANK = r"\s\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff"


_PRIVATE = r"private|priv|secret|key|pk|sk|seed|password|token|wallet|signer|mnemonic|with|using"
_HASH = r"hash(?:es|ed)?|(?:tx|txn|block|code)hash|sha|(?:sha|check|md)sums?|digests?|keccak|blake|md|integrity|etag"
# These are everyday words too, so they count only straight before the value.
_NAMED = (
    r"tx|txn|txid|txs|transactions?|commits?|rev|revision|blocks?|root|topics?|ids?|oid|cid|uuid|image|container|layer"
    r"|blobs?|tree|parent|fingerprint|thumbprint|address|addr|peer|pubkey|public|pub|nonce|sum|hex|trace|bytecode|mint"
)
_FILLER = r"is|was|are|the|at|of|n|x|value|key"
_FILE_AFTER = r"(?:  | \*)(?:-(?!\S)|[\w./~][^\s]*[ \t\r]*(?:\n|\\n|\Z))|\.[a-z]{2,6}\b| \((?i:sha|hash|tx|digest)"
_LIST_GAP = r"""(?:[\s,"'`*-]|and|\\n){1,24}"""


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compiled on first use, so that importing costs nothing."""
    return re.compile(pattern, re.ASCII)


def words_of(name: str) -> list[str]:
    """The words of camelCase, snake_case or prose, in lower case."""
    return [word.lower() for word in regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]


def before(text: str, position: int, length: int) -> str:
    return text[max(0, position - length) : position]


def is_declared_public(text: str, start: int, end: int, last_public_end: int) -> bool:
    """A value that follows a public one in a list is public too."""
    if last_public_end and regex(_LIST_GAP).fullmatch(text, last_public_end, start):
        return True
    lead = before(text, start, 100)
    if regex(r"(?:^|\n|\\n|[:`$>] ?)[ \t]*\Z").search(lead[-12:]) and regex(_FILE_AFTER).match(text[end : end + 300]):
        return True
    if regex(r"""(?:^|[\s"'=(])[\w.~-]{0,40}(?:/[\w.-]{1,64}){1,8}/\Z""").search(lead):  # a file's name
        return True
    words = words_of(clause(lead))[-8:]
    adjacent = True
    for index in reversed(range(len(words))):
        word = words[index]
        if word == "key" and index and words[index - 1] in ("public", "pub", "cache", "host"):
            return True
        if regex(_PRIVATE).fullmatch(word):
            return False
        if regex(_HASH).fullmatch(word) or (adjacent and regex(_NAMED).fullmatch(word)):
            return True
        adjacent = adjacent and bool(regex(_FILLER).fullmatch(word))
    return False


def clause(lead: str) -> str:
    """The sentence that leads up to a value. A label may stand on the line above."""
    lead = regex(r"```\w*").sub("", lead).rstrip(" \t\r\n-*`\"'[")
    return regex(r"\n|\\n|[.!?;,] ").split(lead)[-1]
