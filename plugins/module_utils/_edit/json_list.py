"""Splice strings into and out of one top-level list of a JSON file. Every other byte stays."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .json_document import BYTE_ORDER_MARK, Container, Document, DocumentError, Part
from .json_layout import Style, append, keep_only

_EMPTY_LIST = re.compile(r"|null|\[[ \t\r\n]*\]")
_EMPTY_DOCUMENT = re.compile(r"\ufeff?[ \t\r\n]*(\{[ \t\r\n]*\}[ \t\r\n]*)?")


class Undo(NamedTuple):
    """What an insertion overwrites, and so what cannot be told from the file afterwards."""

    empty_list: str = "[]"  # how the list was spelled when it had no items; "" if the key was missing
    empty_document: str | None = None  # the whole text, if the object had no members

    @classmethod
    def checked(cls, empty_list: object, empty_document: object) -> Undo:
        """From stored values, which may be damaged."""
        return cls(
            empty_list if isinstance(empty_list, str) and _EMPTY_LIST.fullmatch(empty_list) else "[]",
            empty_document if isinstance(empty_document, str) and _EMPTY_DOCUMENT.fullmatch(empty_document) else None,
        )


@dataclass(frozen=True)
class JsonList:
    """The list under `key`. A missing key and null count as an empty list."""

    document: Document
    key: str
    root: Container | None
    member: Part | None

    @classmethod
    def parse(cls, text: str, key: str) -> JsonList:
        document = Document.parse(text)
        root = None if document.start is None else document.container_at(document.start)
        members = [part for part in root.parts if part.key == key] if root else []
        if len(members) > 1:
            raise DocumentError(text, members[1].start, f'"{key}" is there twice. Merge the two into one list')
        if not isinstance(document.value.get(key), (list, type(None))):
            raise DocumentError(text, members[0].value_start, f'"{key}" is not a list. Make it one, such as ["a.ts"]')
        return cls(document, key, root, members[0] if members else None)

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def items(self) -> list[Any]:
        return self.document.value.get(self.key) or []

    @property
    def others(self) -> dict[str, Any]:
        return {key: value for key, value in self.document.value.items() if key != self.key}

    @property
    def undo(self) -> Undo:
        if self.member is None:
            return Undo("", None if self.document.value else self.text)
        return Undo() if self.items else Undo(self.text[self.member.value_start : self.member.end])

    def appended(self, item: str) -> JsonList:
        escapes_unicode = self.text.isascii() and "\\u" in self.text
        return self._proved(self._with(json.dumps(item, ensure_ascii=escapes_unicode)), [*self.items, item])

    def filtered(self, keep: Sequence[bool], undo: Undo) -> JsonList:
        """Without the items whose place in `keep` is false."""
        if all(keep) or self.member is None or self.root is None:
            return self
        member, root = self.member, self.root
        if any(keep):
            text = keep_only(self.text, self.document.container_at(member.value_start), keep)
        elif undo.empty_list:
            text = self._spliced(member.value_start, member.end, undo.empty_list)
        elif self.others:
            text = keep_only(self.text, root, [part != member for part in root.parts])
        else:
            text = self._spliced(root.start, root.end, "{}") if undo.empty_document is None else undo.empty_document
        return self._proved(text, [item for item, kept in zip(self.items, keep) if kept])

    def _with(self, literal: str) -> str:
        style = Style.of(self.text, self.root)
        if self.member and self.items:
            return append(self.text, self.document.container_at(self.member.value_start), literal, style)
        indent = style.margin.lstrip("\r\n")
        new_list = f"[{style.margin}{indent}{literal}{style.margin}]"
        if self.member:
            return self._spliced(self.member.value_start, self.member.end, new_list)
        new_member = json.dumps(self.key) + style.colon + new_list
        if self.root and self.root.parts:
            return append(self.text, self.root, new_member, style)
        line_end = style.margin.rstrip(" ")
        new_object = f"{{{style.margin}{new_member}{line_end}}}"
        if self.root:
            return self._spliced(self.root.start, self.root.end, new_object)
        return (BYTE_ORDER_MARK if self.text.startswith(BYTE_ORDER_MARK) else "") + new_object + line_end

    def _spliced(self, start: int, end: int, replacement: str) -> str:
        return self.text[:start] + replacement + self.text[end:]

    def _proved(self, text: str, items: list[Any]) -> JsonList:
        result = JsonList.parse(text, self.key)
        if result.items != items or result.others != self.others:
            raise DocumentError(self.text, 0, "the edit would have changed other values. Please report this")
        return result
