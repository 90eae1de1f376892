"""Set or remove one member of a JSON object, or one item of an array, at any depth. Every other byte stays."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Union

from .json_document import Container, Document, DocumentError
from .json_layout import Style, append, keep_only, margin_in

Keys = Sequence[Union[str, int]]  # the way to a value. The index just past an array's end appends to it

_EMPTY = re.compile(r"\{[ \t\r\n]*\}|\[[ \t\r\n]*\]")


class _Stop(NamedTuple):
    """A container on the way, and which of its parts the next key names."""

    container: Container
    found: int | None


def with_member(text: str, keys: Keys, value: Any) -> str:
    """Containers that are missing on the way are made. Something else in the place of one is refused."""
    document = Document.parse(text)
    way = _way(document, keys)
    container, index = way[-1]
    key, *deeper = keys[len(way) - 1 :]
    style = Style.of(text, way[0].container)
    indent = style.margin.lstrip("\r\n")
    outer, margin = _margins(text, way, style.margin, indent)

    nested = _assigned(None, deeper, value)
    layout: dict[str, Any] = {"indent": indent} if margin else {"separators": (style.comma, style.colon)}
    literal = json.dumps(nested, ensure_ascii=False, **layout).replace("\n", margin)
    part = json.dumps(key) + style.colon + literal if isinstance(key, str) else literal
    if index is not None:
        edited = text[: container.parts[index].value_start] + literal + text[container.parts[index].end :]
    elif container.parts:
        edited = append(text, container, part, style)
    else:
        edited = text[: container.start + 1] + margin + part + outer + text[container.end - 1 :]
    as_parsed = Document.parse(json.dumps({"": value})).value[""]
    return _proved(text, edited, _assigned(document.value, keys, as_parsed))


def empty_containers(text: str, ways: Iterable[Keys]) -> dict[str, str]:
    """How those on these ways are spelled. Once `with_member` has filled one, the file no longer shows it."""
    document, spellings = Document.parse(text), {}
    for keys in ways:
        way = _way(document, keys)
        if not (last := way[-1].container).parts:
            spellings[_name(keys[: len(way) - 1])] = text[last.start : last.end]
    return spellings


def without_member(text: str, keys: Keys, were_empty: Mapping[str, Any]) -> str:
    """A container that this leaves empty goes too, unless it is among the `empty_containers` of before."""
    document = Document.parse(text)
    way = _way(document, keys)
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
            str(were_empty.get(_name(keys[: len(way) - 1]))),
        )
        is_usable = _EMPTY.fullmatch(spelling) and spelling[0] == plain[0]
        edited = text[: container.start] + (spelling if is_usable else plain) + text[container.end :]
    return _proved(text, edited, _removed(document.value, keys[: len(way)]))


def _way(document: Document, keys: Keys) -> list[_Stop]:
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
