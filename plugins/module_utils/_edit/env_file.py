"""A .env file as its assignments, each with its own text. Needs python-dotenv."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass
from typing import NamedTuple

from .json_document import BYTE_ORDER_MARK, decode, encode

# The parser gives an assignment together with the blank lines before it and its line end.
_AROUND = re.compile(r"(\s*)(.*?)(\r\n|\r|\n|)", re.S)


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
        from dotenv.parser import parse_stream  # on use, since a module may first have to borrow it

        source = decode(content)
        lines = [Line(None, "", BYTE_ORDER_MARK, "", "")] if source.startswith(BYTE_ORDER_MARK) else []
        for binding in parse_stream(io.StringIO(source.removeprefix(BYTE_ORDER_MARK), newline="")):
            whole = binding.original.string
            around = _AROUND.fullmatch(whole)
            before, text, end = around.groups() if around else ("", whole, "")
            # A name with no `=` cancels an earlier assignment, as an empty one does.
            lines.append(Line(binding.key, binding.value or "", before, text, end))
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
            comment = re.search(r"\s+#[^\"']*$", old)
            head = re.split(r"=|\s*#", old)[0]
            return self.replaced(at, f"{head}={value}{comment[0] if comment else ''}")
        newline = b"\r\n" if b"\r\n" in self.content else b"\n"
        is_open = self.content[-1:] not in (b"", b"\n", b"\r")
        return self.parse(self.content + newline * is_open + f"{name}={value}".encode() + newline)

    def replaced(self, at: int, text: str | None) -> EnvFile:
        """With another text in place of one line, or without that line."""
        line = self.lines[at]
        changed = line._replace(text="", end="") if text is None else line._replace(text=text)
        return self.parse(EnvFile([*self.lines[:at], changed, *self.lines[at + 1 :]]).content)
