"""A YAML mapping as text, parsed as its owner parses it, with the position of each of its parts."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from . import libraries
from .json_splice import BYTE_ORDER_MARK, DEPTH_LIMIT, TOO_DEEP, DocumentError, MalformedError, decode

LENGTH_LIMIT = 1024 * 1024
_VALUES_LIMIT = LENGTH_LIMIT


class YamlDocument(NamedTuple):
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
    yaml = _pyyaml()

    def not_yaml(position: int, cause: object) -> MalformedError:
        unquoted = re.sub(r" ?'[^']{2,}'", "", str(cause))  # the file may hold keys
        return MalformedError(text, position, f"this is not valid YAML ({unquoted}). Mend it, saved as UTF-8")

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
    yaml = _pyyaml()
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
            raise DocumentError(text, event.start_mark.index, TOO_DEEP)
        if values > _VALUES_LIMIT:
            cause = f"its aliases stand for more than the limit of {_VALUES_LIMIT} values. Use fewer"
            raise DocumentError(text, event.start_mark.index, cause)

    return check


@cache
def _pyyaml() -> SimpleNamespace:
    """PyYAML's classes by name, and our `Loader`."""
    modules = [libraries.load(f"yaml.{name}") for name in libraries.PYYAML_MODULES]
    names: dict[str, Any] = {
        name: value for module in modules for name, value in vars(module).items() if isinstance(value, type)
    }
    parts = [names[name] for name in ("Reader", "Scanner", "Parser", "Composer", "SafeConstructor", "Resolver")]

    class Loader(_AsLibyaml, *parts):  # type: ignore[misc]
        def __init__(self, text: str, on_event: Callable[[Any], None]) -> None:
            parts[0].__init__(self, text)
            for part in parts[1:]:
                part.__init__(self)
            self._on_event = on_event
            self._as_written: dict[Any, list[Any]] = {}

        def load(self) -> tuple[Any, Any]:
            """The root node and its value, from one pass over the text."""
            root = self.get_single_node()
            value = root and self.construct_document(root)
            for node, entries in self._as_written.items():
                node.value = entries
            return root, value

        def get_event(self) -> Any:
            event = super().get_event()
            self._on_event(event)
            return event

        def flatten_mapping(self, node: Any) -> None:
            """Resolving a merge key rearranges the node, and a splice needs it as it was written."""
            self._as_written.setdefault(node, list(node.value))
            super().flatten_mapping(node)

    return SimpleNamespace(**names, Loader=Loader)


class _AsLibyaml:
    """Hermes reads with libyaml, which unlike PyYAML's scanner takes a tab as a space, and a `?` in `[a?b]`."""

    def scan_to_next_token(self: Any) -> None:
        scan = super().scan_to_next_token  # type: ignore[misc]
        scan()
        while self.peek() == "\t" and (self.flow_level or not self.allow_simple_key):
            self.forward()
            scan()

    def scan_plain_spaces(self: Any, indent: int, start_mark: Any) -> list[str] | None:
        spaces: list[str] = []
        while (more := super().scan_plain_spaces(indent, start_mark)) is not None:  # type: ignore[misc]
            spaces += more
            if self.peek() != "\t" or self.column < indent:
                return spaces
            spaces.append("\t")
            self.forward()
        return None

    def scan_plain(self: Any) -> Any:
        scan = super().scan_plain  # type: ignore[misc]
        token = scan()
        while self.flow_level and self.peek() == "?":
            self.forward()
            rest = scan()
            token.value, token.end_mark = f"{token.value}?{rest.value}", rest.end_mark
        return token
