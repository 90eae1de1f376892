"""PyYAML's safe loader, built from the sources that the controller sends, so that a target needs nothing installed."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

from .._engine.packing import unpack

_packed_sources = ""


def provide(packed_sources: str) -> None:
    """Call this before any YAML is parsed. The sources are compiled on first use."""
    global _packed_sources  # pylint: disable=global-statement
    _packed_sources = packed_sources


def library() -> SimpleNamespace:
    """PyYAML's classes by name, and our `Loader`."""
    return _compile(_packed_sources)


@cache
def _compile(packed_sources: str) -> SimpleNamespace:
    # One namespace that is not in sys.modules: under Mitogen, other people's modules run in this process too.
    names: dict[str, Any] = {"__name__": "yaml"}
    for file_name, source in unpack(packed_sources).items():
        exec(compile(source, file_name, "exec"), names)  # pylint: disable=exec-used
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
