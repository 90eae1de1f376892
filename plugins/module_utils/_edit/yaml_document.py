"""A YAML mapping as text, parsed as its owner parses it, with the position of each of its parts."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

from . import pyyaml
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

    def repeated_key(self) -> DocumentError | None:
        """Where a mapping has a key twice. PyYAML takes the last, and ruamel.yaml refuses the text."""
        waiting, visited = [self.root] if self.root else [], set()
        while waiting:
            node = waiting.pop()
            if node.id == "scalar" or node in visited:
                continue
            visited.add(node)
            if node.id == "sequence":
                waiting += reversed(node.value)
                continue
            names = set()
            for key, _value in node.value:
                if (name := (key.tag, str(key.value))) in names:
                    return DocumentError(self.text, key.start_mark.index, "this key is there twice")
                names.add(name)
            waiting += (value for _key, value in reversed(node.value))
        return None


def value_at(value: Any, path: Sequence[str]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


@lru_cache(maxsize=8)  # a run meets the same text in its plan, its diff and its next look
def _load(text: str) -> tuple[Any, Any]:
    yaml = pyyaml.library()

    def not_yaml(position: int, cause: object) -> NotYamlError:
        unquoted = re.sub(r" ?'[^']{2,}'", "", str(cause))  # the file may hold keys
        return NotYamlError(text, position, f"this is not valid YAML ({unquoted}). Mend it, saved as UTF-8")

    if unprintable := yaml.Reader.NON_PRINTABLE.search(text):
        raise not_yaml(unprintable.start(), "this character is not allowed")
    try:
        return cast("tuple[Any, Any]", yaml.Loader(text, _limit_checker(text)).load())
    except yaml.MarkedYAMLError as error:
        cause = ", ".join(filter(None, (error.context, error.problem)))
        position = error.problem_mark.index if error.problem_mark else 0
        if text.startswith("\t", position) and text[:position].rpartition("\n")[2].strip():  # libyaml may read it
            raise DocumentError(text, position, "a tab cannot be read here. Make it a space") from None
        raise not_yaml(position, cause) from None
    except (ValueError, KeyError, AttributeError):  # as PyYAML fails on 2026-13-45, or on `!!bool maybe`
        raise not_yaml(0, "a date, a number or a tagged value is impossible") from None


def _limit_checker(text: str) -> Callable[[Any], None]:
    """Sees each parser event. An alias counts as all that it stands for, since comparing values follows it."""
    yaml = pyyaml.library()
    values = 0
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}

    def check(event: Any) -> None:
        nonlocal values
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = _VALUES_LIMIT  # so that an alias to a collection from inside it is refused
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        if len(opened) > DEPTH_LIMIT:
            cause = f"it is nested deeper than the limit of {DEPTH_LIMIT} levels. Flatten it"
            raise DocumentError(text, event.start_mark.index, cause)
        if values > _VALUES_LIMIT:
            cause = f"its aliases stand for more than the limit of {_VALUES_LIMIT} values. Use fewer"
            raise DocumentError(text, event.start_mark.index, cause)

    return check
