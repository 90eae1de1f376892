"""Splices in JSON that has comments or trailing commas. Ours goes first in its object, where it is beside neither."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._shared import disk
from .._shared.text import Json
from . import json_splice
from .json_splice import Document, DocumentError, Keys

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")


def strict(text: str) -> str:
    """With spaces in place of what JSON does not allow, so that every position holds."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def read_settings(path: Path) -> Json:
    """For a file that we only look at."""
    return disk.load_object(strict(disk.read_text(path)).encode()) or {}


def with_member(text: str, keys: Keys, value: Any) -> str:
    if (plain := strict(text)) == text:
        return json_splice.with_member(text, keys, value)
    way = json_splice.way_to(Document.parse(plain), keys)
    (container, index), nested = way[-1], value
    for key in reversed(keys[len(way) :]):
        nested = {key: nested}
    if index is None:
        margin = json_splice.margin_in(plain, container) if container.parts else ""
        member = f"{margin}{json.dumps(keys[len(way) - 1])}: {json.dumps(nested)}{',' * bool(container.parts)}"
        edited = text[: container.start + 1] + member + text[container.start + 1 :]
    else:
        edited = text[: container.parts[index].value_start] + json.dumps(value) + text[container.parts[index].end :]
    return _proved(text, edited, json_splice.with_member(plain, keys, value))


def without_member(text: str, keys: Keys, were_empty: Mapping[str, Any]) -> str:
    """A container that this leaves empty goes too, unless it was so before or holds a comment."""
    if (plain := strict(text)) == text:
        return json_splice.without_member(text, keys, were_empty)
    container, index = json_splice.way_to(Document.parse(plain), keys)[-1]
    if index is None:
        return text
    part, bare = container.parts[index], _blanked(_COMMENT, text)
    before, after = text[: part.start], text[part.end :]
    # A line's end stays after a comment, which would swallow what follows.
    before = before.rstrip() if before.rstrip() == text[: len(bare[: part.start].rstrip())] else before
    if comma := re.compile(r"\s*,").match(bare, part.end):
        after = text[part.end : comma.end() - 1] + text[comma.end() :]
    elif index:
        at = bare.index(",", container.parts[index - 1].end)
        before = before[:at] + before[at + 1 :]
    edited, name = before + after, "".join(f"/{key}" for key in keys[:-1])
    edited = _proved(text, edited, json_splice.without_member(plain, keys, {name: ""}))
    is_left_empty = name and name not in were_empty and re.match(r"\{\s*\}", edited[container.start :])
    return without_member(edited, keys[:-1], were_empty) if is_left_empty else edited


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text)


def _proved(text: str, edited: str, expected: str) -> str:
    if Document.parse(strict(edited)).value != Document.parse(expected).value:
        raise DocumentError(text, 0, "the edit would have changed other values. Please report this")
    return edited
