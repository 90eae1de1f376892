"""Signs that a turn changes what was settled before. A change seldom has the words of the rule that it changes."""

from __future__ import annotations

import re

from .vocabulary import STOP_WORDS

_LONGEST = 3000  # characters of a turn that are looked at, from each end
_MOST_UNITS = 6
_NO_UNITS = (STOP_WORDS | {"now", "test", "tests"}) - {"m", "s"}
_REVISING = re.compile(
    r"\b(?:instead|no longer|any ?more|replac\w+|switch\w+|revert\w*|rather than|remov\w+|gone|dropped|deleted|now"
    r"|chang(?:ed?|ing)|updated|rais\w+|lower(?:ed)?|bump\w*|tighten\w*|loosen\w*|shorten\w*|halve\w*|doubled?"
    r"|(?:drop|cut|make|take|bring) (?:it|that)|moves? to|too \w+"
    r"|previous\w*|old|used to|original\w*|earlier|existing|already|unchanged|as before|still|stays?|untouched)\b"
)
_QUANTITY = re.compile(
    r"(?<![\w.])(?:\d[\d,.:]{0,20}|(?:two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty)\b)"
    r"[ -]?(%|[a-z]{1,20})|([$\u00a3\u20ac])\d"
)


def revising_words(text: str) -> int:
    """How many it has, such as "raised" and "no longer"."""
    return len(_REVISING.findall(_ends_of(text)))


def units_in(text: str) -> list[str]:
    """Of its first quantities. A limit that is changed keeps its unit."""
    found = ("".join(groups) for groups in _QUANTITY.findall(_ends_of(text)))
    units = (one.removesuffix("s") or one for one in found if one not in _NO_UNITS)
    return list(dict.fromkeys(units))[:_MOST_UNITS]


def _ends_of(text: str) -> str:
    return (text if len(text) <= 2 * _LONGEST else f"{text[:_LONGEST]} {text[-_LONGEST:]}").lower()
