"""Set or remove one member of a JSON object, or one item of an array, at any depth. Every other byte stays."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, NoReturn, Union

from .._shared.text import as_text

DEPTH_LIMIT = 200
TOO_DEEP = f"it is nested deeper than the limit of {DEPTH_LIMIT} levels. Flatten it"
BYTE_ORDER_MARK = "\ufeff"

_CONTAINERS = (dict, list)
_SPACE = re.compile(r"[ \t\r\n]*")
_SEPARATOR = re.compile(r"[ \t\r\n]*[,:]?[ \t\r\n]*")
_STRING_OR_CONSTANT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)')


Keys = Sequence[Union[str, int]]  # the way to a value. The index just past an array's end appends to it

_EMPTY = re.compile(r"\{[ \t\r\n]*\}|\[[ \t\r\n]*\]")


class DocumentError(Exception):
    """The text cannot be edited safely. The message starts with the line and the column."""

    def __init__(self, text: str, position: int, cause: str) -> None:
        line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
        super().__init__(f"line {line}, column {column}: {cause}")


class MalformedError(DocumentError):
    """The text is not of its format at all, so its owner cannot read it either."""


class _ConstantError(Exception):
    """NaN or Infinity, which Python reads but JSON does not have."""


def _refuse_constant(_name: str) -> NoReturn:
    raise _ConstantError


# Numbers are kept as their bytes: never evaluated, and never equal to a string.
_DECODER = json.JSONDecoder(parse_int=str.encode, parse_float=str.encode, parse_constant=_refuse_constant)


class Member(NamedTuple):
    """An item of an array, or a member of an object from its key to the end of its value."""

    start: int
    end: int
    value_start: int
    key: str | None = None


class Container(NamedTuple):
    """An array or an object, from its opening bracket to just past its closing one."""

    start: int
    end: int
    parts: list[Member]


class Document(NamedTuple):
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
            parts.append(Member(position, end, value_start, key))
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
    def not_json(position: int, cause: str) -> MalformedError:
        is_extension = text[position : position + 1] in ("/", ",", "]", "}")
        remedy = f"Save it as JSON in UTF-8{', with no comments and no trailing commas' * is_extension}"
        return MalformedError(text, position, f"this is not valid JSON ({cause}). {remedy}")

    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        raise not_json(error.pos, error.msg) from None
    except _ConstantError:
        constant = next(match for match in _STRING_OR_CONSTANT.finditer(text) if match[1])
        raise not_json(constant.start(), f"{constant[1]} is not a number") from None
    except RecursionError:
        raise DocumentError(text, start, TOO_DEEP) from None
    end = _skip(_SPACE, text, end)
    if end != len(text):
        raise not_json(end, "Extra data")
    if is_too_deep(value):
        raise DocumentError(text, start, TOO_DEEP)
    return value


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, _CONTAINERS) else []
    for _depth in range(DEPTH_LIMIT):
        children = chain.from_iterable(item.values() if isinstance(item, dict) else item for item in level)
        if not (level := [child for child in children if isinstance(child, _CONTAINERS)]):
            return False
    return True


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


class _Stop(NamedTuple):
    """A container on the way, and which of its parts the next key names."""

    container: Container
    found: int | None


def with_member(text: str, keys: Keys, value: Any) -> str:
    """Containers that are missing on the way are made. Something else in the place of one is refused."""
    document = Document.parse(text)
    way = way_to(document, keys)
    container, index = way[-1]
    key, *deeper = keys[len(way) - 1 :]
    style = Style.of(text, way[0].container)
    indent = style.margin.lstrip("\r\n")
    outer, margin = _margins(text, way, style.margin, indent)

    nested = _assigned(None, deeper, value)
    layout: dict[str, Any] = {"indent": indent} if margin else {"separators": (style.comma, style.colon)}
    escapes_unicode = text.isascii() and "\\u" in text
    literal = json.dumps(nested, ensure_ascii=escapes_unicode, **layout).replace("\n", margin)
    part = json.dumps(key) + style.colon + literal if isinstance(key, str) else literal
    if index is not None:
        edited = text[: container.parts[index].value_start] + literal + text[container.parts[index].end :]
    elif container.parts:
        edited = append(text, container, part, style)
    else:
        edited = text[: container.start + 1] + margin + part + outer + text[container.end - 1 :]
    as_parsed = Document.parse(json.dumps({"": value})).value[""]
    return _proved(text, edited, _assigned(document.value, keys, as_parsed))


def span_of(text: str, keys: Keys) -> tuple[int, int] | None:
    """Of a value. A key on the way that is there twice is refused."""
    way = way_to(Document.parse(text), keys)
    container, index = way[-1]
    return None if index is None else (container.parts[index].value_start, container.parts[index].end)


def empty_containers(text: str, ways: Iterable[Keys]) -> dict[str, str]:
    """How those on these ways are spelled. Once `with_member` has filled one, the file no longer shows it."""
    document, spellings = Document.parse(text), {}
    for keys in ways:
        way = way_to(document, keys)
        if not (last := way[-1].container).parts:
            spellings[_name(keys[: len(way) - 1])] = text[last.start : last.end]
    return spellings


def without_member(text: str, keys: Keys, were_empty: Mapping[str, Any]) -> str:
    """A container that this leaves empty goes too, unless it is among the `empty_containers` of before."""
    document = Document.parse(text)
    way = way_to(document, keys)
    if way[-1].found is None:
        return text
    while len(way) > 1 and len(way[-1].container.parts) == 1 and _name(keys[: len(way) - 1]) not in were_empty:
        way.pop()
    container, index = way[-1]
    if len(container.parts) > 1:
        edited = keep_only(text, container, [other != index for other in range(len(container.parts))])
    else:
        plain, spelling = (
            text[container.start] + text[container.end - 1],
            as_text(were_empty.get(_name(keys[: len(way) - 1]))),
        )
        if spelling == "null" and len(way) > 1:
            return with_member(text, keys[: len(way) - 1], None)
        is_usable = _EMPTY.fullmatch(spelling) and spelling[0] == plain[0]
        edited = text[: container.start] + (spelling if is_usable else plain) + text[container.end :]
    return _proved(text, edited, _removed(document.value, keys[: len(way)]))


def way_to(document: Document, keys: Keys) -> list[_Stop]:
    """As far as the document has it."""
    text, start, way = document.text, document.start, []
    if start is None:
        raise DocumentError(text, 0, "there is no JSON object. Write one")
    for depth, key in enumerate(keys):
        bracket, kind = ("{", "an object") if isinstance(key, str) else ("[", "a list")
        if text[start] != bracket:
            raise DocumentError(text, start, f'"{keys[depth - 1]}" is not {kind}. Make it one')
        container = document.container_at(start)
        found = [index for index, part in enumerate(container.parts) if key in (part.key, index)]
        if len(found) > 1:
            raise DocumentError(text, container.parts[found[1]].start, f'"{key}" is there twice. Delete one')
        way.append(_Stop(container, found[0] if found else None))
        if not found:
            break
        start = container.parts[found[0]].value_start
    return way


def _margins(text: str, way: Sequence[_Stop], top: str, indent: str) -> tuple[str, str]:
    """Before the last container's closing bracket, if it is empty, and before each of its parts."""
    if way[-1].container.parts:
        return "", margin_in(text, way[-1].container)
    outer = margin_in(text, way[-2].container) if len(way) > 1 else top.removesuffix(indent)
    return outer, outer and outer + indent


def _name(keys: Keys) -> str:
    return "".join(f"/{key}" for key in keys)


def _assigned(within: Any, keys: Keys, value: Any) -> Any:
    if not keys:
        return value
    key = keys[0]
    if isinstance(key, str):
        members = within or {}
        return {**members, key: _assigned(members.get(key), keys[1:], value)}
    items = within or []
    return [*items[:key], _assigned(items[key] if key < len(items) else None, keys[1:], value), *items[key + 1 :]]


def _removed(within: Any, keys: Keys) -> Any:
    rest = within.copy()
    if len(keys) > 1:
        rest[keys[0]] = _removed(within[keys[0]], keys[1:])
    else:
        del rest[keys[0]]
    return rest


def _proved(text: str, edited: str, expected: Any) -> str:
    if Document.parse(edited).value != expected:
        raise DocumentError(text, 0, "the edit would have changed other values. Please report this")
    return edited
