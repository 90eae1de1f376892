"""Telling prose from the code, logs and tables in it, which have many rare words and seldom say what was settled."""

from __future__ import annotations

import re
from collections.abc import Iterator

PROSE, PASTED, FENCED = "prose", "pasted", "fenced"

_INLINE_CODE = "`[^`]*`"
_ODD_WORD = r"(?:[=_{}\[\]<>|/\\@$]|\w[.:(]\w|\d\d\d|\);|\(\))\S*"
_ITEM_OF_A_LIST = ("- ", "* ", *(f"{number}. " for number in range(1, 10)))


def parts_of(text: str) -> Iterator[tuple[str, str]]:
    """Each fenced block and each other line, with its kind. A line that stands alone is prose."""
    has_lines = "\n" in text.strip()
    for number, part in enumerate(text.split("```")):
        if number % 2:
            yield part, FENCED
        else:
            yield from ((line, PASTED if has_lines and _is_pasted(line) else PROSE) for line in part.splitlines())


def prose_of(text: str) -> str:
    return "\n".join(part for part, kind in parts_of(text) if kind == PROSE).strip()


def _is_pasted(line: str) -> bool:
    """One word in three is a path, a number or the like, or it is short and indented. Other scripts have few spaces."""
    words = re.sub(_INLINE_CODE, "code", line.strip())
    is_indented = line.startswith(("  ", "\t")) and not words.startswith(_ITEM_OF_A_LIST)
    return words.isascii() and 3 * len(re.findall(_ODD_WORD, words)) + 5 * is_indented > words.count(" ")
