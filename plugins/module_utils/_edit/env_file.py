"""A .env file as its assignments, each with its own text. The grammar is python-dotenv's."""

from __future__ import annotations

import codecs
import re
from dataclasses import dataclass
from typing import NamedTuple

from .json_document import BYTE_ORDER_MARK, decode, encode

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


@dataclass(frozen=True)
class EnvFile:
    lines: list[Line]

    @classmethod
    def parse(cls, content: bytes) -> EnvFile:
        source = decode(content)
        lines = [Line(None, "", BYTE_ORDER_MARK, "", "")] if source.startswith(BYTE_ORDER_MARK) else []
        for match in _LINE.finditer(source, len(lines)):
            name = None if match["junk"] else match["name"] or match["quoted_name"]
            if match[0]:
                lines.append(Line(name, _value_in(match), match["before"], match["text"], match["end"]))
        return cls(lines)

    @property
    def content(self) -> bytes:
        return encode("".join(line.before + line.text + line.end for line in self.lines))

    @property
    def values(self) -> dict[str, str]:
        """The last assignment wins, even an empty one."""
        return {line.name: line.value for line in self.lines if line.name}

    def last(self, name: str) -> int | None:
        return next((at for at in reversed(range(len(self.lines))) if self.lines[at].name == name), None)

    def assigned(self, name: str, value: str) -> EnvFile:
        """With the assignment in force changed, keeping its `export` and its comment, or with a new last line."""
        at = self.last(name)
        if at is not None:
            old = self.lines[at].text
            comment = re.search(r"(?<!\s)\s+#.*", re.split("[\"']", old)[-1], re.S)
            head = re.split(r"=|(?<!\s)\s*#", old)[0]
            return self.replaced(at, f"{head}={value}{comment[0] if comment else ''}")
        newline = b"\r\n" if b"\r\n" in self.content else b"\n"
        is_open = self.content[-1:] not in (b"", b"\n", b"\r")
        return self.parse(self.content + newline * is_open + f"{name}={value}".encode() + newline)

    def replaced(self, at: int, text: str | None) -> EnvFile:
        """With another text in place of one line, or without that line."""
        line = self.lines[at]
        changed = line._replace(text="", end="") if text is None else line._replace(text=text)
        return self.parse(EnvFile([*self.lines[:at], changed, *self.lines[at + 1 :]]).content)


def _value_in(match: re.Match[str]) -> str:
    """Empty for a name with no `=`, which cancels an earlier assignment as an empty value does."""
    if match["double"]:
        return re.sub(
            r"""\\[\\'"abfnrtv]""", lambda escape: codecs.decode(escape[0], "unicode-escape"), match["double"]
        )
    if match["single"]:
        return re.sub(r"\\([\\'])", r"\1", match["single"])
    return re.split(r"\s#", match["bare"] or "")[0].rstrip()
