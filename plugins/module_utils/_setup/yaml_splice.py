"""Changing one value of a YAML document. A splice is used only if the result parses to exactly what was meant."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Union

from .json_splice import DocumentError
from .yaml_document import YamlDocument

Keys = Sequence[Union[str, int]]

_GONE = object()
_PLAIN = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][\w.-]*", re.A | re.I)
_COLON = re.compile(r"[ \t]*:")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_BLANK_TO_NEXT_LINE = re.compile(r"[ \t]*(?:\r?\n|\Z)")
_COMMA_AFTER = re.compile(r"(?:\s*,[ \t]*)?")


class Replacement(NamedTuple):
    start: int
    old: str
    new: str


class Edit(NamedTuple):
    document: YamlDocument
    splice: Replacement


class _Entry(NamedTuple):
    """A key with its value, or an item of a list."""

    key: Any
    value: Any

    @property
    def start(self) -> int:
        return int((self.key or self.value).start_mark.index)


def assign(document: YamlDocument, path: Keys, value: Any) -> Edit:
    """Set a value, adding the keys that are missing on the way to it."""
    return _proved(document, path, _with(document.value, path, value), _assignments(document, path, value))


def prepend(document: YamlDocument, path: Sequence[str], item: str) -> Edit:
    items = document.get(path)
    trail = _trail(document, path)
    if not items or len(trail) < len(path):
        return assign(document, path, [item, *(items or ())])
    splices = _insertions(document, trail[-1], _flow(item), [_flow(item)])
    return _proved(document, path, _with(document.value, path, [item, *items]), splices)


def delete(document: YamlDocument, path: Keys) -> Edit:
    return _proved(document, path, _with(document.value, path, _GONE), _deletions(document, path))


def reverted(document: YamlDocument, old: str, new: str, meant: YamlDocument) -> YamlDocument:
    """`meant`, but with the very bytes that an earlier splice replaced, if what that splice wrote is still there."""
    places = [match.start() for match in re.finditer(re.escape(new), document.text)] if new else []
    # Ours is the one that is nearest to where the two documents part.
    parting = next((at for at, pair in enumerate(zip(document.text, meant.text)) if pair[0] != pair[1]), None)
    nearest = sorted(places, key=lambda place: abs(place - (len(meant.text) if parting is None else parting)))[:2]
    with suppress(DocumentError):
        return _proved(document, (), meant.value, (Replacement(place, new, old) for place in nearest)).document
    return meant


def position_of(document: YamlDocument, path: Keys) -> int:
    """Of the last key on `path` that is written out."""
    trail = _trail(document, path)
    return trail[-1].start if trail else 0


def _proved(document: YamlDocument, path: Keys, meant: Any, splices: Iterable[Replacement]) -> Edit:
    for splice in splices:
        text = document.text[: splice.start] + splice.new + document.text[splice.start + len(splice.old) :]
        with suppress(DocumentError):
            edited = YamlDocument.parse((document.byte_order_mark + text).encode(errors="replace"))
            if edited.value == meant:
                return Edit(edited, splice)
    raise DocumentError(
        document.text,
        position_of(document, path),
        f"{_name(path)} cannot be changed without changing something else, as when an alias shares it. "
        "Write it out as a plain mapping, within the limit of 1 MiB",
    )


def _with(container: Any, path: Keys, value: Any) -> Any:
    """A copy with one change. Whatever else an alias shares with that place stays as it was."""
    if not path:
        return value
    key = path[0]
    if isinstance(key, int):
        return container[:key] + container[key + 1 :]
    changed = dict(container) if isinstance(container, dict) else {}
    changed[key] = _with(changed.get(key), path[1:], value)
    if changed[key] is _GONE:
        del changed[key]
    return changed


def _trail(document: YamlDocument, path: Keys) -> list[_Entry]:
    """The entries in force along `path`, as far as they are written out."""
    trail, node = [], document.root
    for depth, key in enumerate(path):
        if node is None or node.id != ("sequence" if isinstance(key, int) else "mapping"):
            break
        entries = _entries(node)
        found = [entries[key]] if isinstance(key, int) else [entry for entry in entries if entry.key.value == key]
        if not found:
            break
        if len(found) > 1 and depth < len(path) - 1:
            cause = f"{key} is there twice, and only the last counts. Merge the two"
            raise DocumentError(document.text, found[-1].start, cause)
        trail.append(found[-1])
        node = found[-1].value
    return trail


def _entries(node: Any) -> list[_Entry]:
    return [_Entry(*part) if node.id == "mapping" else _Entry(None, part) for part in node.value]


def _assignments(document: YamlDocument, path: Keys, value: Any) -> Iterator[Replacement]:
    trail = _trail(document, path)
    for key in reversed(path[len(trail) :]):
        value = {key: value}
    owner = trail[-1] if trail else _Entry(None, document.root)
    lines = _block(value, _indent_unit(document))
    if len(trail) == len(path):
        yield from _replacements(document, owner, _flow(value))
    elif owner.value is None or owner.value.tag.endswith(":null"):
        yield from _fillings(document, owner, value, lines)
    elif owner.value.id == "mapping":
        if not trail and not owner.value.flow_style:
            yield _appended(document, owner.value.end_mark.index, _lead(document, _entries(owner.value)[0]), lines)
        yield from _insertions(document, owner, _flow(value)[1:-1], lines)
    else:
        raise DocumentError(document.text, owner.start, f"{_name(path[: len(trail)])} is not a mapping. Make it one")


def _replacements(document: YamlDocument, entry: _Entry, new: str) -> Iterator[Replacement]:
    text, start, end = document.text, entry.value.start_mark.index, _end(document, entry.value)
    if colon := entry.key and _COLON.match(text, entry.key.end_mark.index):
        if start == end:
            yield Replacement(colon.end(), "", f" {new}")
        elif "\n" in text[colon.end() : start] and text[colon.end() : start].isspace():
            yield Replacement(colon.end(), text[colon.end() : end], f" {new}")
    yield Replacement(start, text[start:end], new)
    if colon and (alias := re.compile(r"\s*\*[\w-]+").match(text, colon.end())):  # its node is where the anchor is
        yield Replacement(colon.end(), alias[0], f" {new}")


def _fillings(document: YamlDocument, owner: _Entry, value: Any, lines: list[str]) -> Iterator[Replacement]:
    """For a key, or a document, that has no value yet."""
    if owner.key is None:
        marker = re.search(r"^\.\.\.", document.text, re.M)
        yield _appended(document, marker.start() if marker else len(document.text), "", lines)
    else:
        lead = _lead(document, owner) + _indent_unit(document)
        yield _below(document, owner, [lead + line for line in lines])
    if owner.value is not None:
        yield from _replacements(document, owner, _flow(value))


def _insertions(document: YamlDocument, owner: _Entry, flow: str, lines: list[str]) -> Iterator[Replacement]:
    """A new first entry: where a block begins is certain, where it ends among comments is not."""
    node, entries = owner.value, _entries(owner.value)
    if node.flow_style:
        yield (
            Replacement(entries[0].start, "", f"{flow}, ")
            if entries
            else Replacement(node.end_mark.index - 1, "", flow)
        )
        return
    lead = _lead(document, entries[0])
    if owner.key is not None:
        yield _below(document, owner, [lead + line for line in lines])
    yield Replacement(entries[0].start, "", "".join(line + _newline(document) + lead for line in lines))


def _below(document: YamlDocument, owner: _Entry, lines: list[str]) -> Replacement:
    end = _match_end(_REST_OF_LINE, document.text, owner.key.end_mark.index)
    return Replacement(end, "", "".join(_newline(document) + line for line in lines))


def _appended(document: YamlDocument, position: int, lead: str, lines: list[str]) -> Replacement:
    newline = _newline(document)
    block = newline.join(lead + line for line in lines)
    return Replacement(
        position, "", block + newline if document.text[:position][-1:] in ("", "\n") else newline + block
    )


def _deletions(document: YamlDocument, path: Keys) -> Iterator[Replacement]:
    text, trail = document.text, _trail(document, path)
    if len(trail) < len(path):
        return
    owner = trail[-2] if len(trail) > 1 else _Entry(None, document.root)
    start, end = trail[-1].start, _end(document, trail[-1].value)
    if owner.value.flow_style:
        after, before = _match_end(_COMMA_AFTER, text, end), text[:start].rstrip()
        start = len(before) - 1 if after == end and before.endswith(",") else start
        yield Replacement(start, text[start:after], "")
        return
    line_start = start - len(_lead(document, trail[-1]))
    yield Replacement(line_start, text[line_start : _match_end(_BLANK_TO_NEXT_LINE, text, end)], "")
    # Without its last entry a block would read as null.
    yield from _replacements(document, owner, "{}" if owner.value.id == "mapping" else "[]")


def _end(document: YamlDocument, node: Any) -> int:
    """Just past the last character of a value, without the comments and blank lines that follow it."""
    while node.id != "scalar" and not node.flow_style:
        node = _entries(node)[-1].value
    start = int(node.start_mark.index)
    return start + len(document.text[start : node.end_mark.index].rstrip())


def _lead(document: YamlDocument, entry: _Entry) -> str:
    """What stands before an entry on its line: its indentation, and for an item the dash."""
    return document.text[document.text.rfind("\n", 0, entry.start) + 1 : entry.start]


def _match_end(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _newline(document: YamlDocument) -> str:
    return "\r\n" if "\r\n" in document.text else "\n"


def _indent_unit(document: YamlDocument) -> str:
    indented = re.search(r"^ +(?=[^\s#])", document.text, re.M)
    return indented[0] if indented else "  "


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else json.dumps(value, ensure_ascii=False)


def _block(value: Any, unit: str) -> list[str]:
    if not (isinstance(value, dict) and value):
        return [_flow(value)]
    ((key, item),) = value.items()
    if isinstance(item, dict) and item:
        return [f"{key}:", *(unit + line for line in _block(item, unit))]
    return [f"{key}: {_flow(item)}"]


def _name(path: Keys) -> str:
    return ".".join(key for key in path if isinstance(key, str))
