"""Reading a .env file. The grammar is python-dotenv's."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# Every part is optional and `junk` takes what is left, so a match never fails and takes linear time.
_LINE = re.compile(
    r"""
    (?P<before>\s*)
    (?P<text>
        (?:export[^\S\r\n]+)?
        (?:
            (?: '(?P<quoted_name>[^']+)' | (?P<name>[^=\#\s'][^=\#\s]*) ) [^\S\r\n]*
            (?:=(?:
                [^\S\r\n]+(?=\#)
                | [^\S\r\n]* (?:
                    '(?P<single>[^'\\]*(?:\\.[^'\\]*)*)'
                    | "(?P<double>[^"\\]*(?:\\.[^"\\]*)*)"
                    | (?P<bare>[^'"\r\n][^\r\n]*)
                )?
            ))?
        )?
        [^\S\r\n]* (?:\#[^\r\n]*)? (?P<junk>[^\r\n]*)
    )
    (?P<end>\r\n|\r|\n|)
    """,
    re.X | re.S,
)


class Line(NamedTuple):
    name: str | None
    value: str
    before: str
    text: str
    end: str


def lines_in(text: str) -> Iterator[Line]:
    for match in _LINE.finditer(text):
        name = None if match["junk"] else match["name"] or match["quoted_name"]
        if match[0]:
            yield Line(name, _value_in(match), match["before"], match["text"], match["end"])


def values_of(lines: Iterable[Line]) -> dict[str, str]:
    """The last assignment wins, even an empty one."""
    return {line.name: line.value for line in lines if line.name}


def _value_in(match: re.Match[str]) -> str:
    """Empty for a name with no `=`, which cancels an earlier assignment as an empty value does."""
    if match["double"]:
        return re.sub(
            r"""\\[\\'"abfnrtv]""", lambda escape: codecs.decode(escape[0], "unicode-escape"), match["double"]
        )
    if match["single"]:
        return re.sub(r"\\([\\'])", r"\1", match["single"])
    return re.split(r"\s#", match["bare"] or "")[0].rstrip()
