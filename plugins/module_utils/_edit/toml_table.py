"""Splice one table into and out of a TOML file. Every other byte stays. Its keys must need no quotes."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .json_document import BYTE_ORDER_MARK, DocumentError
from .toml_document import Keys, NotTomlError, TomlDocument


def with_table(text: str, keys: Keys, values: Mapping[str, str | list[str]]) -> str:
    """A new table goes last. In one that is there, only these values are set."""
    document = TomlDocument.parse(text)
    table: Any = document.value
    for key in keys:
        table = table.get(key, {})
        if not isinstance(table, dict):
            raise _refusal(document, keys)
    statements = {statement.keys: statement for statement in document.statements}
    line_end = "\r\n" if "\r\n" in text else "\n"
    edits, lines = [], []
    for key, value in values.items():
        if key not in table:
            lines.append(f"{key} = {_literal(value)}")
        elif table[key] != value and (found := statements.get((*keys, key))) and found.value:
            edits.append((*found.value, _literal(value)))
    if lines:
        header = statements.get(keys)
        at = header.end if header else len(text)
        is_at_the_top = not text[:at].removeprefix(BYTE_ORDER_MARK)
        if not header:
            lines[:0] = [*([] if is_at_the_top else [""]), f"[{'.'.join(keys)}]"]
        # A file that has no line end at its end gets none, so that removal can tell.
        block = line_end.join(lines)
        edits.append((at, at, block + line_end if is_at_the_top or text[at - 1] == "\n" else line_end + block))
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return _proved(document, text, keys, {**table, **values})


def without_table(text: str, keys: Keys) -> str:
    """With the tables below it, and the empty line before each header. Comments on lines of their own stay."""
    document = TomlDocument.parse(text)
    pieces, at = [], 0
    for statement in document.statements:
        if statement.keys[: len(keys)] == keys:
            before = text[at : statement.start]
            shorter = _without_line_end(before)
            follows_empty_line = text.endswith("\n", 0, at + len(shorter)) and statement.value is None
            pieces.append(shorter if follows_empty_line else before)
            at = statement.end
    edited = "".join(pieces) + text[at:]
    if pieces and at == len(text) and not text.endswith("\n"):
        edited = _without_line_end(edited)
    return _proved(document, edited, keys, None)


def _literal(value: str | list[str]) -> str:
    """As in JSON, but for the one control character that JSON leaves bare."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _without_line_end(text: str) -> str:
    return text.removesuffix("\n").removesuffix("\r")


def _split(value: dict[str, Any], keys: Keys) -> tuple[Any, dict[str, Any]]:
    """What is at `keys`, and all the rest, less the tables that hold nothing else."""
    found, rest = value.get(keys[0]), {key: one for key, one in value.items() if key != keys[0]}
    if len(keys) == 1:
        return found, rest
    if not isinstance(found, dict):
        return None, value
    found, beside = _split(found, keys[1:])
    return found, {**rest, keys[0]: beside} if beside else rest


def _proved(document: TomlDocument, edited: str, keys: Keys, table: Mapping[str, Any] | None) -> str:
    with suppress(NotTomlError):
        if _split(TomlDocument.parse(edited).value, keys) == (table, _split(document.value, keys)[1]):
            return edited
    raise _refusal(document, keys)


def _refusal(document: TomlDocument, keys: Keys) -> DocumentError:
    nearest = (
        one for depth in range(len(keys), 0, -1) for one in document.statements if one.keys[:depth] == keys[:depth]
    )
    position = next((statement.start for statement in nearest), 0)
    cause = f"{keys[0]} is written in a form that cannot be edited safely. Write it as [{keys[0]}.NAME] tables"
    return DocumentError(document.text, position, cause)
