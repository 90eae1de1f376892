"""Splice a table, or an item of an array of tables, into and out of a TOML file.

Every other byte stays. Its keys must need no quotes.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

from . import libraries
from .json_splice import BYTE_ORDER_MARK, TOO_DEEP, DocumentError, MalformedError, is_too_deep

Keys = tuple[str, ...]

# In a text that is known to be valid, these are all that decides where a statement ends.
_BAD_ESCAPE = re.compile("Unescaped|Invalid hex")
_TOKEN = re.compile(
    r'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"{3,5}'
    r"|'''[^']*(?:'(?!'')[^']*)*'{3,5}"
    r'|"[^"\\]*(?:\\.[^"\\]*)*"'
    r"|'[^']*'|#[^\n]*|[][{}=\n]|\Z",
    re.DOTALL,
)


class Statement(NamedTuple):
    """A header, or a key with its value: whole lines, with the last one's comment and line end."""

    keys: Keys  # from the top of the document
    start: int
    end: int
    value: tuple[int, int] | None  # None for a header


@dataclass(frozen=True)
class TomlDocument:
    text: str
    value: dict[str, Any]

    @classmethod
    def parse(cls, text: str) -> TomlDocument:
        def malformed(position: int, cause: str) -> MalformedError:
            return MalformedError(text, position, f"this is not valid TOML ({cause}). Mend it and save it in UTF-8")

        try:
            text.encode()
            value = _loads(text.removeprefix(BYTE_ORDER_MARK))
        except UnicodeEncodeError as error:
            raise malformed(error.start, "bytes that are not UTF-8") from None
        except libraries.load("tomli").TOMLDecodeError as error:
            lines_before = text.split("\n")[: error.lineno - 1]  # tomli counts without carriage returns
            cause = f"{error.msg}; a Windows path needs single quotes" if _BAD_ESCAPE.match(error.msg) else error.msg
            raise malformed(sum(len(line) + 1 for line in lines_before) + error.colno - 1, cause) from None
        except ValueError:
            raise malformed(0, "a number is too long") from None
        except RecursionError:
            raise DocumentError(text, 0, TOO_DEEP) from None
        if is_too_deep(value):
            raise DocumentError(text, 0, TOO_DEEP)
        return cls(text, value)

    @cached_property
    def statements(self) -> list[Statement]:
        """tomli gives no positions, so the text is cut into statements and tomli reads the keys of each."""
        text, found, section = self.text, [], Keys()
        for start, equals, code_end, end in _statement_spans(text):
            if equals is not None:
                value = text[equals + 1 : code_end]
                span = code_end - len(value.lstrip()), equals + 1 + len(value.rstrip())
                found.append(Statement(section + _keys_in(f"{text[start:equals]}=0"), start, end, span))
            elif header := text[start:code_end].strip():
                found.append(Statement(section := _keys_in(header), start, end, None))
        return found


def with_table(text: str, keys: Keys, values: Mapping[str, str | list[str]]) -> str:
    """A new table goes last. In one that is there, only these values are set."""
    document = TomlDocument.parse(text)
    table: Any = document.value
    for key in keys:
        table = table.get(key, {})
        if not isinstance(table, dict):
            raise _refusal(document, keys)
    statements = {statement.keys: statement for statement in document.statements}
    edits, lines = [], []
    for key, value in values.items():
        if key not in table:
            lines.append(f"{key} = {_literal(value)}")
        elif table[key] != value and (found := statements.get((*keys, key))) and found.value:
            edits.append((*found.value, _literal(value)))
    if lines:
        header = statements.get(keys)
        at = header.end if header else len(text)
        edits.append((at, at, _block(text, at, lines, None if header else f"[{'.'.join(keys)}]")))
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return _proved(document, text, keys, {**table, **values})


def with_item(text: str, keys: Keys, values: Mapping[str, Any]) -> str:
    """As the last of the array of tables at `keys`."""
    document, lines = TomlDocument.parse(text), [f"{key} = {_literal(value)}" for key, value in values.items()]
    items = _split(document.value, keys)[0] or []
    edited = text + _block(text, len(text), lines, f"[[{'.'.join(keys)}]]")
    return _proved(document, edited, keys, [*items, values] if isinstance(items, list) else None)


def without_item(text: str, keys: Keys, number: int) -> str:
    document, own, count = TomlDocument.parse(text), [], -1
    for statement in (one for one in document.statements if one.keys[: len(keys)] == keys):
        count += statement.keys == keys
        own += [statement] * (count == number)
    items = [item for place, item in enumerate(_split(document.value, keys)[0]) if place != number]
    return _proved(document, _without(text, own), keys, items or None)


def without_table(text: str, keys: Keys) -> str:
    """With the tables below it."""
    document = TomlDocument.parse(text)
    own = [statement for statement in document.statements if statement.keys[: len(keys)] == keys]
    return _proved(document, _without(text, own), keys, None)


def _block(text: str, at: int, lines: list[str], header: str | None) -> str:
    line_end, is_at_the_top = "\r\n" if "\r\n" in text else "\n", not text[:at].removeprefix(BYTE_ORDER_MARK)
    block = line_end.join([*[""] * (not is_at_the_top), header, *lines] if header else lines)
    # A file that has no line end at its end gets none, so that removal can tell.
    return block + line_end if is_at_the_top or text[at - 1] == "\n" else line_end + block


def _without(text: str, statements: list[Statement]) -> str:
    """Each header takes the empty line before it along. Comments on lines of their own stay."""
    pieces, at = [], 0
    for statement in statements:
        before = text[at : statement.start]
        shorter = _without_line_end(before)
        follows_empty_line = text.endswith("\n", 0, at + len(shorter)) and statement.value is None
        pieces.append(shorter if follows_empty_line else before)
        at = statement.end
    edited = "".join(pieces) + text[at:]
    return _without_line_end(edited) if pieces and at == len(text) and not text.endswith("\n") else edited


def _literal(value: Any) -> str:
    """As in JSON, but for tables, and for the one control character that JSON leaves bare."""
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_literal(one)}' for key, one in value.items())} }}"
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


def _proved(document: TomlDocument, edited: str, keys: Keys, table: object) -> str:
    with suppress(MalformedError):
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


def _loads(text: str) -> dict[str, Any]:
    """Floats stay text, as bytes, since nan would never equal itself."""
    return cast("dict[str, Any]", libraries.load("tomli").loads(text, parse_float=str.encode))


def _keys_in(statement: str) -> Keys:
    keys, value = Keys(), _loads(statement)
    while isinstance(value, dict) and value:
        ((key, value),) = value.items()
        keys += (key,)
    return keys


def _statement_spans(text: str) -> Iterator[tuple[int, int | None, int, int]]:
    """For each line outside any string or bracket: its start, its `=`, where its comment begins, and its end."""
    start, depth = int(text.startswith(BYTE_ORDER_MARK)), 0
    marks: dict[str, int] = {}
    for token in _TOKEN.finditer(text):
        kind = token[0][:1]
        depth += (kind in ("[", "{")) - (kind in ("]", "}"))
        if depth == 0 and kind in ("\n", ""):
            yield start, marks.get("="), marks.get("#", token.start()), token.end()
            start, marks = token.end(), {}
        elif depth == 0:
            marks.setdefault(kind, token.start())
