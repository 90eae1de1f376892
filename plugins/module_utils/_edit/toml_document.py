"""A TOML 1.1 file as text, with the position of each statement. Python's parser came in 3.11, and gives none."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, NoReturn

from .json_document import BYTE_ORDER_MARK, DEPTH_LIMIT, DocumentError

Keys = tuple[str, ...]

_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]|\r(?!\n)")
_SPACE = re.compile(r"[ \t]*")
_GAP = re.compile(r"(?:[ \t\r\n]+|#[^\n]*)*")
_LINE_END = re.compile(r"[ \t]*(?:#[^\n]*)?(?:\r?\n|\Z)")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_STRING = re.compile(r""""(?P<basic>[^"\\\n]*(?:\\.[^"\\\n]*)*)"|'(?P<literal>[^'\n]*)\'""")
_LONG_STRING = re.compile(
    r'"""(?:\r?\n)?(?P<basic>[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"{0,2})"""'
    r"|'''(?:\r?\n)?(?P<literal>[^']*(?:'(?!'')[^']*)*'{0,2})'''",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:[ \t]*\n[ \t\n]*|(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})|(.))")
_ESCAPED = dict(zip('btnfre"\\', '\b\t\n\f\r\x1b"\\'))
_DIGITS, _TIME = "[0-9](?:_?[0-9])*", r"\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_SCALAR = re.compile(
    rf"true|false|\d{{4}}-\d\d-\d\d(?:[Tt ]{_TIME}(?:[Zz]|[+-]\d\d:\d\d)?)?|{_TIME}"
    r"|0x[0-9A-Fa-f](?:_?[0-9A-Fa-f])*|0o[0-7](?:_?[0-7])*|0b[01](?:_?[01])*"
    rf"|[+-]?(?:inf|nan|(?:0|[1-9](?:_?[0-9])*)(?:\.{_DIGITS})?(?:[eE][+-]?{_DIGITS})?)",
    re.ASCII,
)


class NotTomlError(DocumentError):
    """The text is not TOML at all."""


class Statement(NamedTuple):
    """A header, or a key with its value: whole lines, with the last one's comment and line end."""

    keys: Keys  # from the top of the document
    start: int
    end: int
    value: tuple[int, int] | None  # None for a header


@dataclass(frozen=True)
class TomlDocument:
    text: str
    value: dict[str, Any]  # numbers and dates are kept as their bytes, as in a JSON document
    statements: list[Statement]

    @classmethod
    def parse(cls, text: str) -> TomlDocument:
        return cls(text, *_Parser(text).document())


class _Origin(Enum):
    """How a table came to be, which decides what may still add to it."""

    ON_THE_WAY = auto()
    HEADER = auto()
    DOTTED_KEY = auto()
    INLINE = auto()


class _Table(dict[str, Any]):
    def __init__(self, origin: _Origin) -> None:
        super().__init__()
        self.origin = origin


class _Tables(list[_Table]):
    """An array that [[headers]] add to."""


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, int(text.startswith(BYTE_ORDER_MARK))

    def document(self) -> tuple[dict[str, Any], list[Statement]]:
        if forbidden := _FORBIDDEN.search(self._text):
            self._fail("a control character, or bytes that are not UTF-8", forbidden.start())
        table = root = _Table(_Origin.HEADER)
        section: Keys = ()
        statements, first = [], self._at
        while self._take(_GAP) and self._at < len(self._text):
            start = self._text.rfind("\n", 0, self._at) + 1 or first
            if self._skip("["):
                section, table = self._header(root)
                keys, value = section, None
            else:
                own, value = self._pair(table, 0)
                keys = section + own
            self._take(_LINE_END, "the end of the line")
            statements.append(Statement(keys, start, self._at, value))
        return root, statements

    def _header(self, table: Any) -> tuple[Keys, _Table]:
        start, is_array = self._at, self._skip("[")
        keys = self._keys()
        self._expect("]]" if is_array else "]")
        for key in keys[:-1]:
            table = table.setdefault(key, _Table(_Origin.ON_THE_WAY))
            table = table[-1] if isinstance(table, _Tables) else table
            if not isinstance(table, _Table) or table.origin is _Origin.INLINE:
                self._defined_twice(key, start)
        found = table.setdefault(keys[-1], _Tables() if is_array else _Table(_Origin.ON_THE_WAY))
        if is_array and isinstance(found, _Tables):
            found.append(_Table(_Origin.HEADER))
            return keys, found[-1]
        if is_array or not isinstance(found, _Table) or found.origin is not _Origin.ON_THE_WAY:
            self._defined_twice(keys[-1], start)
        found.origin = _Origin.HEADER
        return keys, found

    def _pair(self, table: Any, depth: int) -> tuple[Keys, tuple[int, int]]:
        start, keys = self._at, self._keys()
        self._expect("=")
        self._take(_SPACE)
        for key in keys[:-1]:
            table = table.setdefault(key, _Table(_Origin.DOTTED_KEY))
            if not isinstance(table, _Table) or table.origin in (_Origin.HEADER, _Origin.INLINE):
                self._defined_twice(key, start)
            table.origin = _Origin.DOTTED_KEY
        if keys[-1] in table:
            self._defined_twice(keys[-1], start)
        value_start = self._at
        table[keys[-1]] = self._value(depth + len(keys))
        return keys, (value_start, self._at)

    def _keys(self) -> Keys:
        keys: list[str] = []
        while not keys or self._skip("."):
            self._take(_SPACE)
            keys.append(self._string(_STRING) if self._sees('"', "'") else self._take(_BARE_KEY, "a key")[0])
            self._take(_SPACE)
            self._limit(len(keys))
        return tuple(keys)

    def _value(self, depth: int) -> Any:
        self._limit(depth)
        if self._sees('"', "'"):
            return self._string(_LONG_STRING if self._sees('"""', "'''") else _STRING)
        if self._skip("["):
            items: list[Any] = []
            while self._has_more("]", is_first=not items):
                items.append(self._value(depth + 1))
            return items
        if self._skip("{"):
            table = _Table(_Origin.INLINE)
            while self._has_more("}", is_first=not table):
                self._pair(table, depth)
            return table
        scalar = self._take(_SCALAR, "a value")[0]
        return {"true": True, "false": False}.get(scalar, scalar.encode())

    def _has_more(self, closing: str, *, is_first: bool) -> bool:
        self._take(_GAP)
        if not is_first and not self._sees(closing):
            self._expect(",")
            self._take(_GAP)
        return not self._skip(closing)

    def _string(self, pattern: re.Pattern[str]) -> str:
        match = self._take(pattern, "a string with its closing quote")

        def unescaped(escape: re.Match[str]) -> str:
            code = int(escape[1][1:], 16) if escape[1] else 0
            if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF or escape[2] not in (None, *_ESCAPED):
                self._fail("a backslash that starts no escape; a Windows path needs single quotes", match.start())
            return chr(code) if escape[1] else _ESCAPED.get(escape[2], "")

        if match["basic"] is None:
            return match["literal"].replace("\r\n", "\n")
        return _ESCAPE.sub(unescaped, match["basic"].replace("\r\n", "\n"))

    def _sees(self, *tokens: str) -> bool:
        return self._text.startswith(tokens, self._at)

    def _skip(self, token: str) -> bool:
        is_there = self._sees(token)
        self._at += len(token) if is_there else 0
        return is_there

    def _expect(self, token: str) -> None:
        if not self._skip(token):
            self._fail(f"expected {token}", self._at)

    def _take(self, pattern: re.Pattern[str], what: str = "") -> re.Match[str]:
        match = pattern.match(self._text, self._at)
        if match is None:
            self._fail(f"expected {what}", self._at)
        self._at = match.end()
        return match

    def _limit(self, depth: int) -> None:
        if depth > DEPTH_LIMIT:
            cause = f"it is nested deeper than the limit of {DEPTH_LIMIT} levels. Flatten it"
            raise DocumentError(self._text, self._at, cause)

    def _defined_twice(self, key: str, position: int) -> NoReturn:
        self._fail(f'"{key}" is defined twice', position)

    def _fail(self, cause: str, position: int) -> NoReturn:
        raise NotTomlError(self._text, position, f"this is not valid TOML ({cause}). Mend it and save it in UTF-8")
