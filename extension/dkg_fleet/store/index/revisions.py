"""Signs that a turn changes what was settled before. A change seldom has the words of the rule that it changes."""

from __future__ import annotations

import re

from .terms import ends_of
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


def signs_of_revision(text: str) -> tuple[int, list[str]]:
    """The count of words such as "raised", and the units of its first quantities, which a changed limit keeps."""
    text = ends_of(text, _LONGEST).lower()
    found = ("".join(groups) for groups in _QUANTITY.findall(text))
    units = (one.removesuffix("s") or one for one in found if one not in _NO_UNITS)
    return len(_REVISING.findall(text)), list(dict.fromkeys(units))[:_MOST_UNITS]
