"""A JSON object as text, parsed by the standard parser, with the position of each of its parts."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

DEPTH_LIMIT = 200
BYTE_ORDER_MARK = "\ufeff"

_SPACE = re.compile(r"[ \t\r\n]*")
_SEPARATOR = re.compile(r"[ \t\r\n]*[,:]?[ \t\r\n]*")
_STRING_OR_CONSTANT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)')


class DocumentError(Exception):
    """The text cannot be edited safely. The message starts with the line and the column."""

    def __init__(self, text: str, position: int, cause: str) -> None:
        line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
        super().__init__(f"line {line}, column {column}: {cause}")


class NotJsonError(DocumentError):
    """The text is not JSON at all."""


class _ConstantError(Exception):
    """NaN or Infinity, which Python reads but JSON does not have."""


def _refuse_constant(_name: str) -> NoReturn:
    raise _ConstantError


# Numbers are kept as their bytes: never evaluated, and never equal to a string.
_DECODER = json.JSONDecoder(parse_int=str.encode, parse_float=str.encode, parse_constant=_refuse_constant)


class Part(NamedTuple):
    """An item of an array, or a member of an object from its key to the end of its value."""

    start: int
    end: int
    value_start: int
    key: str | None = None


class Container(NamedTuple):
    """An array or an object, from its opening bracket to just past its closing one."""

    start: int
    end: int
    parts: list[Part]


@dataclass(frozen=True)
class Document:
    text: str
    value: dict[str, Any]
    start: int | None  # of the object; None if there is only white space

    @classmethod
    def parse(cls, text: str) -> Document:
        start = _skip(_SPACE, text, 1 if text.startswith(BYTE_ORDER_MARK) else 0)
        if start == len(text):
            return cls(text, {}, None)
        value = _parse_to_the_end(text, start)
        if not isinstance(value, dict):
            raise DocumentError(text, start, "the top level is not an object. Make it one")
        return cls(text, value, start)

    def container_at(self, start: int) -> Container:
        text, parts = self.text, []
        position = _skip(_SPACE, text, start + 1)
        while text[position] not in "]}":
            key, value_start = None, position
            if text[start] == "{":
                key, key_end = _DECODER.raw_decode(text, position)
                value_start = _skip(_SEPARATOR, text, key_end)
            end = _DECODER.raw_decode(text, value_start)[1]
            parts.append(Part(position, end, value_start, key))
            position = _skip(_SEPARATOR, text, end)
        return Container(start, position + 1, parts)


def decode(content: bytes) -> str:
    """Bytes that are not UTF-8 come back from `encode` as they were."""
    return content.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _parse_to_the_end(text: str, start: int) -> Any:
    def not_json(position: int, cause: str) -> NotJsonError:
        remedy = "Save it as strict JSON in UTF-8, with no comments and no trailing commas"
        return NotJsonError(text, position, f"this is not valid JSON ({cause}). {remedy}")

    too_deep = f"it is nested deeper than the limit of {DEPTH_LIMIT} levels. Flatten it"
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        raise not_json(error.pos, error.msg) from None
    except _ConstantError:
        constant = next(match for match in _STRING_OR_CONSTANT.finditer(text) if match[1])
        raise not_json(constant.start(), f"{constant[1]} is not a number") from None
    except RecursionError:
        raise DocumentError(text, start, too_deep) from None
    end = _skip(_SPACE, text, end)
    if end != len(text):
        raise not_json(end, "Extra data")
    if sum(1 for _level in _levels(value)) > DEPTH_LIMIT:
        raise DocumentError(text, start, too_deep)
    return value


def _levels(value: Any) -> Iterator[list[Any]]:
    level = [value]
    while level := [item for item in level if isinstance(item, (dict, list))]:
        yield level
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
