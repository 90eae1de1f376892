"""What the kinds share.

To stay linear, a pattern either bounds its repeats, or starts only where a run starts, or cannot fail after a repeat.
"""

from __future__ import annotations

import re
from functools import cache

Span = tuple[int, int]

MASK = "[masked]"
BLANK = r"\s\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff"


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compiled on first use, so that importing costs nothing."""
    return re.compile(pattern, re.ASCII)


def words_of(name: str) -> list[str]:
    """The words of camelCase, snake_case or prose, in lower case."""
    return [word.lower() for word in regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]


def before(text: str, position: int, length: int) -> str:
    return text[max(0, position - length) : position]
