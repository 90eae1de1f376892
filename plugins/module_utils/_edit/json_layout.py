"""Adding to a JSON array or object, and taking from it, in the layout that it already has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .json_document import Container


class Style(NamedTuple):
    margin: str  # the line end and indentation before a key; "" in an object of one line
    colon: str

    @classmethod
    def of(cls, text: str, members: Container | None) -> Style:
        if not (members and members.parts):
            return cls("\r\n  " if "\r\n" in text else "\n  ", ": ")
        first = members.parts[0]
        key_and_colon = text[first.start : first.value_start]
        colon = key_and_colon[key_and_colon.rindex('"') + 1 :]
        return cls(margin_in(text, members), ": " if _margin(colon) else colon)

    @property
    def comma(self) -> str:
        return ", " if self.colon.endswith(" ") else ","


def append(text: str, container: Container, addition: str, style: Style) -> str:
    """For a container that is not empty."""
    last = container.parts[-1]
    if len(container.parts) > 1:
        separator = text[container.parts[-2].end : last.start]
    else:
        margin = margin_in(text, container)
        separator = "," + margin if margin else style.comma
    return text[: last.end] + separator + addition + text[last.end :]


def keep_only(text: str, container: Container, keep: Sequence[bool]) -> str:
    """Each part goes together with the separator before it, which makes this the exact inverse of `append`."""
    parts = container.parts
    first, *rest = (index for index, kept in enumerate(keep) if kept)
    pieces = [text[parts[first].start : parts[first].end], *(text[parts[i - 1].end : parts[i].end] for i in rest)]
    return text[: parts[0].start] + "".join(pieces) + text[parts[-1].end :]


def margin_in(text: str, container: Container) -> str:
    """The line end and indentation before its first part."""
    return _margin(text[container.start + 1 : container.parts[0].start])


def _margin(space: str) -> str:
    """The last line end in this white space, with the indentation that follows it."""
    before, line_end, indent = space.rpartition("\n")
    return ("\r" if before.endswith("\r") else "") + line_end + indent if line_end else ""
