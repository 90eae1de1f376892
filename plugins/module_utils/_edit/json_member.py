"""Set one member of a JSON object, at any depth. Every other byte stays."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from .json_document import Document, DocumentError
from .json_layout import Style, append


def with_member(text: str, keys: Sequence[str], value: Any) -> str:
    """Objects that are missing on the way are made. Something else in the place of one is refused."""
    document = Document.parse(text)
    if document.start is None:
        raise DocumentError(text, 0, "there is no JSON object. Write one")
    edited = _spliced(document, document.start, keys, value)
    as_parsed = Document.parse(json.dumps({"": value})).value[""]
    if Document.parse(edited).value != _assigned(document.value, keys, as_parsed):
        raise DocumentError(text, 0, "the edit would have changed other values. Please report this")
    return edited


def _spliced(document: Document, start: int, keys: Sequence[str], value: Any) -> str:
    text, members = document.text, document.container_at(start)
    key, *deeper = keys
    found = [part for part in members.parts if part.key == key]
    if len(found) > 1:
        raise DocumentError(text, found[1].start, f'"{key}" is there twice. Delete one')
    if found and deeper:
        if text[found[0].value_start] != "{":
            raise DocumentError(text, found[0].value_start, f'"{key}" is not an object. Make it one')
        return _spliced(document, found[0].value_start, deeper, value)
    literal = json.dumps(_assigned({}, deeper, value), ensure_ascii=False)
    if found:
        return text[: found[0].value_start] + literal + text[found[0].end :]
    style = Style.of(text, members)
    member = json.dumps(key) + style.colon + literal
    return append(text, members, member, style) if members.parts else text[: start + 1] + member + text[start + 1 :]


def _assigned(within: Any, keys: Sequence[str], value: Any) -> Any:
    return {**within, keys[0]: _assigned(within.get(keys[0], {}), keys[1:], value)} if keys else value
