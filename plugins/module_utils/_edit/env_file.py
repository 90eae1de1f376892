"""Changing one assignment of a .env file. Every other byte stays."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._runtime.env_file import Line, lines_in, values_of
from .json_document import BYTE_ORDER_MARK, decode, encode


@dataclass(frozen=True)
class EnvFile:
    lines: list[Line]

    @classmethod
    def parse(cls, content: bytes) -> EnvFile:
        source = decode(content)
        lines = [Line(None, "", BYTE_ORDER_MARK, "", "")] if source.startswith(BYTE_ORDER_MARK) else []
        return cls([*lines, *lines_in(source[len(lines) :])])

    @property
    def content(self) -> bytes:
        return encode("".join(line.before + line.text + line.end for line in self.lines))

    @property
    def values(self) -> dict[str, str]:
        return values_of(self.lines)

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
