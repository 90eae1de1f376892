"""A YAML mapping as text, parsed as its owner parses it, with the position of each of its parts. Needs PyYAML."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .json_document import BYTE_ORDER_MARK, DEPTH_LIMIT, DocumentError, decode

LENGTH_LIMIT = 1024 * 1024
_VALUES_LIMIT = LENGTH_LIMIT


class NotYamlError(DocumentError):
    """The text is not YAML at all."""


@dataclass(frozen=True)
class YamlDocument:
    text: str  # without the byte order mark, which parsers count in different ways
    byte_order_mark: str
    value: dict[Any, Any]
    root: Any  # PyYAML's node; None if there are only comments

    @classmethod
    def parse(cls, content: bytes) -> YamlDocument:
        whole = decode(content)
        text = whole.removeprefix(BYTE_ORDER_MARK)
        if len(text) > LENGTH_LIMIT:
            raise DocumentError(text, LENGTH_LIMIT, "it is larger than the limit of 1 MiB. Make it smaller")
        root, value = _load(text)
        if not isinstance(value, (dict, type(None))):
            raise DocumentError(text, root.start_mark.index, "the top level is not a mapping. Make it one")
        return cls(text, whole[: len(whole) - len(text)], value or {}, root)

    @property
    def content(self) -> bytes:
        return (self.byte_order_mark + self.text).encode()

    def get(self, path: Sequence[str]) -> Any:
        return value_at(self.value, path)


def value_at(value: Any, path: Sequence[str]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _load(text: str) -> tuple[Any, Any]:
    import yaml  # on use, since a module may first have to borrow it

    def not_yaml(position: int, cause: object) -> NotYamlError:
        unquoted = re.sub(r" ?'[^']{2,}'", "", str(cause))  # the file may hold keys
        return NotYamlError(text, position, f"this is not valid YAML ({unquoted}). Mend it, saved as UTF-8")

    if unprintable := yaml.reader.Reader.NON_PRINTABLE.search(text):
        raise not_yaml(unprintable.start(), "this character is not allowed")
    loader_class = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _refuse_past_limits(text, yaml.parse(text, loader_class))
        root = yaml.compose(text, loader_class)
        # Apart, because building the values rearranges the nodes of a mapping that has a merge key.
        return root, yaml.load(text, loader_class)
    except yaml.MarkedYAMLError as error:
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise not_yaml(error.problem_mark.index if error.problem_mark else 0, cause) from None
    except (ValueError, KeyError, AttributeError):  # as PyYAML fails on 2026-13-45, or on `!!bool maybe`
        raise not_yaml(0, "a date, a number or a tagged value is impossible") from None


def _refuse_past_limits(text: str, events: Any) -> None:
    """Before any recursion. Aliases count as what they stand for, since comparing values follows them."""
    import yaml

    values = 0
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in events:
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = _VALUES_LIMIT  # until it ends: an alias inside it never would
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        if len(opened) > DEPTH_LIMIT:
            cause = f"it is nested deeper than the limit of {DEPTH_LIMIT} levels. Flatten it"
            raise DocumentError(text, event.start_mark.index, cause)
        if values > _VALUES_LIMIT:
            cause = f"its aliases stand for more than the limit of {_VALUES_LIMIT} values. Use fewer"
            raise DocumentError(text, event.start_mark.index, cause)
