"""Hermes' config.yaml, and the two things of ours in it: the provider's name, and the plugin's among the enabled."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ..._setup import yaml_splice
from ..._setup.json_splice import DocumentError
from ..._setup.user_file import UserFile
from ..._setup.yaml_document import YamlDocument
from ..._shared.errors import DkgError

NAME = "dkg"
PROVIDER = ("memory", "provider")
ENABLED = ("plugins", "enabled")

_UPSTREAM_MARKER = re.compile(rb"^[ \t]*# (?:BEGIN|END) DKG ADAPTER HERMES MANAGED[ \t]*(?:\r?\n|\Z)", re.M)


class ConfigYaml(NamedTuple):
    file: UserFile
    parsed: YamlDocument | DocumentError

    @classmethod
    def of(cls, file: UserFile) -> ConfigYaml:
        return cls(file, parse(file.content or b""))

    @property
    def document(self) -> YamlDocument:
        if isinstance(self.parsed, DocumentError):
            raise DkgError(f"{self.file.path}, {self.parsed}, and run again.")
        return self.parsed

    def get(self, *path: str) -> Any:
        """None in a file that does not parse, as for Hermes."""
        return self.parsed.get(path) if isinstance(self.parsed, YamlDocument) else None


class Undo(NamedTuple):
    """What one of our edits found, and the splice that it made."""

    depth: int = 0  # how many keys of the path were there
    found: Any = None  # the value under the last of them; a collection is recorded as empty
    old: str = ""
    new: str = ""

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> Undo | None:
        depth, old, new = (stored.get(key) for key in ("depth", "old", "new"))
        if depth in (0, 1, 2) and isinstance(old, str) and isinstance(new, str):
            return cls(int(depth), stored.get("found"), old, new)
        return None


def parse(content: bytes) -> YamlDocument | DocumentError:
    try:
        return YamlDocument.parse(content)
    except DocumentError as error:
        return error


def is_selected(document: YamlDocument) -> bool:
    return bool(document.get(PROVIDER) == NAME)


def is_enabled(document: YamlDocument) -> bool:
    names = document.get(ENABLED)
    return isinstance(names, list) and NAME in names


def select(document: YamlDocument) -> tuple[YamlDocument, Undo]:
    _require(document, PROVIDER, (str, int), "a name")
    return _with_undo(document, PROVIDER, yaml_splice.assign(document, PROVIDER, NAME))


def enable(document: YamlDocument) -> tuple[YamlDocument, Undo]:
    _require(document, ENABLED, (list,), "a list")
    return _with_undo(document, ENABLED, yaml_splice.prepend(document, ENABLED, NAME))


def withhold(document: YamlDocument) -> YamlDocument:
    """Select nobody, and keep the place of the provider that may come back."""
    return yaml_splice.assign(_without_markers(document), PROVIDER, "").document


def deselect(document: YamlDocument, undo: Undo) -> YamlDocument:
    document = _without_markers(document)
    return yaml_splice.reverted(document, undo.old, undo.new, _as_found(document, PROVIDER, undo))


def disable(document: YamlDocument, undo: Undo) -> YamlDocument:
    meant = document
    while is_enabled(meant):
        names = meant.get(ENABLED)
        if len(names) == 1:
            meant = _as_found(meant, ENABLED, undo)
            break
        meant = yaml_splice.delete(meant, (*ENABLED, names.index(NAME))).document
    return yaml_splice.reverted(document, undo.old, undo.new, meant)


def _require(document: YamlDocument, path: tuple[str, str], kinds: tuple[type, ...], what: str) -> None:
    if not isinstance(document.get(path), (*kinds, type(None))):
        cause = f"{'.'.join(path)} is not {what}. Make it one"
        raise DocumentError(document.text, yaml_splice.position_of(document, path), cause)


def _with_undo(before: YamlDocument, path: tuple[str, str], edit: yaml_splice.Edit) -> tuple[YamlDocument, Undo]:
    section = before.value.get(path[0])
    depth = 2 if isinstance(section, dict) and path[1] in section else int(path[0] in before.value)
    found = before.get(path[:depth])
    found = type(found)() if isinstance(found, (dict, list)) else found
    return edit.document, Undo(depth, found, edit.splice.old, edit.splice.new)


def _as_found(document: YamlDocument, path: tuple[str, str], undo: Undo) -> YamlDocument:
    """A section that we made goes with its last key. One that the developer had stays, even empty."""
    if undo.depth == 2:
        return yaml_splice.assign(document, path, undo.found).document
    if len(document.value[path[0]]) > 1:
        return yaml_splice.delete(document, path).document
    if undo.depth == 1:
        return yaml_splice.assign(document, path[:1], undo.found).document
    return yaml_splice.delete(document, path[:1]).document


def _without_markers(document: YamlDocument) -> YamlDocument:
    with suppress(DocumentError):
        bare = YamlDocument.parse(_UPSTREAM_MARKER.sub(b"", document.content))
        if bare.value == document.value:
            return bare
    return document
