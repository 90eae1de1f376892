"""Our item in the list `extensions` of Prime Agent's settings.json, and what the other items mean for it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ..._setup import backups
from ..._setup.checks import Check
from ..._setup.json_splice import BYTE_ORDER_MARK, Document, DocumentError, Keys, encode, span_of, with_member
from ..._setup.locks import FolderLock
from ..._setup.resources import Context, Part
from ..._setup.splice import Entry, Splice
from ..._shared import disk
from ..._shared.clock import iso_stamp
from ..._shared.errors import DkgError, Fault
from ..._shared.text import Json
from . import minimatch
from .layout import PrimeLayout

if TYPE_CHECKING:
    from ..._setup.health import Examination

_KEY = "extensions"
_LIST_STAYS = {f"/{_KEY}": "[]"}
# The rule by which upstream's tools and the node know their own entry.
ADAPTER_NAME = "adapter-prime-agent"
_ADAPTER_PATH = re.compile(rf"(^|[/\\])(dkg-)?{ADAPTER_NAME}($|[/\\])|@origintrail-official/dkg-{ADAPTER_NAME}")
# The package's folder may hold other extensions, and so may a folder that merely has its name.
_OTHER_SCRIPT = re.compile(r"(^|[/\\])(?!(index|extension)\.\w+$)[^/\\]*\.[cm]?[jt]s$")
_PACKAGE = f"@origintrail-official/dkg-{ADAPTER_NAME}"
_TOGGLES = ("+", "-", "!")


class Extensions(Entry):
    """Ours has to be the one DKG adapter: two would each open a bridge, and store every turn."""

    name, mark = "adapter", ADAPTER_NAME
    overwritten_if_unknown = _LIST_STAYS

    def __init__(self, layout: PrimeLayout, recorded: str | None) -> None:
        """`recorded` is the entry that the state file names."""
        super().__init__(layout.settings, FolderLock(layout.settings.with_name("settings.json.lock")))
        self.layout, self.recorded = layout, recorded

    @property
    def how_to_add(self) -> str:
        return f'Make {_quoted(self.ours)} the one DKG entry in its "{_KEY}"'

    @property
    def how_to_remove(self) -> str:
        return f'Take {_quoted(self.ours)} out of its "{_KEY}"'

    def parse(self, text: str) -> Json:
        document = Document.parse(text)
        span = span_of(text, [_KEY]) if document.value else None
        if span and not isinstance(document.value[_KEY], (list, type(None))):
            raise DocumentError(text, span[0], f'"{_KEY}" is not a list. Make it one, such as ["a.ts"]')
        return document.value

    def places(self, value: Json) -> list[Keys]:
        return _where(value, self.is_managed_or_its_toggle)

    def changes(self, value: Json) -> list[tuple[Keys, Any]]:
        items = items_in(value)
        if [self.is_ours(item) for item in items if self.is_adapter(item)] == [True]:
            return []
        return [((_KEY, len(items)), self.ours) if items else ((_KEY,), [self.ours])]

    def surplus(self, value: Json) -> list[Keys]:
        return _where(value, self.is_adapter) if self.changes(value) else []

    def displaced(self, value: Json) -> list[str]:
        return self.developers_adapters(items_in(value))

    def owed(self, value: Json, record: Json) -> list[str]:
        return [item for item in self.displaced({_KEY: record.get("displaced")}) if item not in items_in(value)]

    def shown(self, value: Json) -> Json:
        return {
            _KEY: [item for item in items_in(value) if self.is_adapter(item) or self.is_managed_or_its_toggle(item)]
        }

    def drift(self, value: Json) -> Iterator[str]:
        adapters = [item for item in items_in(value) if self.is_adapter(item)]
        others = [item for item in adapters if not self.is_ours(item)]
        if (count := len(adapters) - len(others)) != 1:
            what = f"is there {count} times" if count else "was replaced" if others else "is missing"
            yield f'Our entry in the "{_KEY}" of {self.path} {what}.'
        yield from (f"Another DKG adapter is listed: {_quoted(item)}." for item in others)

    def overwritten(self, text: str, earlier: Json | None) -> Json:
        if earlier is not None:
            return earlier
        if _KEY not in (value := self.parse(text)):
            return super().overwritten(text, None)
        return _LIST_STAYS if items_in(value) else {f"/{_KEY}": text[slice(*span_of(text, [_KEY]) or ())]}

    def added(self, text: str, value: Json) -> str:
        bare = self._without(text, self.surplus(value), _LIST_STAYS)
        return super().added(bare, value if bare == text else self.parse(bare))

    def removed(self, text: str, value: Json, record: Json, original: str | None) -> str:
        if original is not None:
            original = self._without(original, self.places(self.parse(original)), _LIST_STAYS)
            if self._is_only_our_edit_of(original, text, value, record):
                return original
        for item in self.owed(value, record):
            text = (
                with_member(text, [_KEY], [item])
                if not items_in(value)
                else with_member(text, [_KEY, len(items_in(value))], item)
            )
            value = self.parse(text)
        bare = super().removed(text, value, record, original)
        is_upstreams_record = "displaced" in record and "overwritten" not in record
        return original if original is not None and is_upstreams_record and _is_reformatted(bare, original) else bare

    def _is_only_our_edit_of(self, original: str, text: str, value: Json, record: Json) -> bool:
        """Only the backup knows where displaced items stood and, once the record is lost, that there were any."""
        before = self.parse(original)
        theirs = self.displaced(before)
        are_owed = self.owed(value, record) == theirs or "displaced" not in record
        return bool(theirs) and are_owed and self.added(original, before) == text

    @property
    def ours(self) -> str:
        # An item with a wildcard in it is a filter: it would load nothing, and switch every other extension off.
        path = str(self.layout.loader)
        return self.layout.relative(self.layout.loader) if _has_wildcard(path) else path

    def is_ours(self, item: object) -> bool:
        """However it is spelled: dotfiles that serve several machines say `~/...`."""
        if not isinstance(item, str) or not self.is_adapter(item):
            return False
        path = f"{self.layout.account.home}{item[1:]}" if item.startswith("~/") else self.layout.agent_dir / item
        return os.path.normpath(path) == str(self.layout.loader)

    def is_adapter(self, item: object) -> bool:
        return isinstance(item, str) and not _is_filter(item) and self._names_adapter(item)

    def is_ours_in_any_home(self, item: object) -> bool:
        ending = self.layout.relative(self.layout.loader)
        return self.is_ours(item) or (self.is_adapter(item) and str(item).endswith(ending))

    def is_managed(self, item: object) -> bool:
        """Whether setup put it there, ours or upstream's. Any other adapter, such as a checkout, is the developer's."""
        is_upstreams = self.is_adapter(item) and (item == self.recorded or _PACKAGE in str(item))
        return is_upstreams or self.is_ours_in_any_home(item)

    def is_managed_or_its_toggle(self, item: object) -> bool:
        if isinstance(item, str) and item.startswith(_TOGGLES):
            return item[1:] == str(self.layout.loader) or self.is_managed(item[1:])
        return self.is_managed(item)

    def developers_adapters(self, items: Sequence[object]) -> list[str]:
        return [str(item) for item in items if self.is_adapter(item) and not self.is_managed(item)]

    def switched_off_by(self, items: Sequence[object]) -> str | None:
        """The item that keeps the agent from loading our entry, if any does."""
        filters = [item for item in items if isinstance(item, str) and _is_filter(item)]
        loader = self.layout.loader
        spellings = (str(loader), self.layout.relative(loader))

        def toggled(sign: str) -> str | None:
            return next(
                (item for item in filters if item[0] == sign and item[1:].removeprefix("./") in spellings), None
            )

        def matches(pattern: str) -> bool:
            return any(minimatch.matches(spelling, pattern) for spelling in (*spellings, loader.name))

        if toggled("-") or toggled("+"):
            return toggled("-")
        allowed = [item for item in filters if not item.startswith(_TOGGLES)]
        if allowed and not any(map(matches, allowed)):
            return allowed[0]
        return next((item for item in filters if item[0] == "!" and matches(item[1:])), None)

    def _names_adapter(self, path: str) -> bool:
        # Every path in a home such as /srv/adapter-prime-agent would pass for the adapter's.
        below_home = path.removeprefix(f"{self.layout.account.home}/")
        return path == self.recorded or bool(_ADAPTER_PATH.search(below_home) and not _OTHER_SCRIPT.search(path))


class SettingsSplice(Splice):
    entry: Extensions

    def __init__(self, context: Context, layout: PrimeLayout) -> None:
        super().__init__(context, Extensions(layout, context.installed.state.text("extensionPath")))

    def install(self) -> Part:
        self._refuse_other_adapters()
        part, entry, items = super().install(), self.entry, items_in(self.found.value)
        part.state["extensionPath"] = entry.ours
        backup = backups.recorded_path(entry.path, self.new_record.get("backup"))
        # The node's Disconnect button restores from this snapshot, and the first one wins.
        if prior := self._context.installed.state.part("priorSettings"):
            part.state["priorSettings"] = prior
        elif part.steps:
            part.state["priorSettings"] = {
                "extensionsSnapshot": [item for item in items if isinstance(item, str) and not entry.is_adapter(item)],
                "settingsBackupPath": backup and str(backup),
                "capturedAt": iso_stamp(self._context.now),
            }
        for item in entry.displaced(self.found.value):
            part.displace(entry.path, _KEY, item)
        part.problems += map(" ".join, (*self._reasons_to_be_ignored(), *self._reasons_to_be_off()))
        part.result["backup_path"] = str(backup) if backup and (self.backup.path or part.backups) else None
        return part

    def remove(self) -> Part:
        self._refuse_other_adapters()
        part, path = super().remove(), self.backup.path
        part.result["backup_path"] = str(path) if path and self._context.installed.exists else None
        return part

    def checks(self, exam: Examination) -> Iterator[Check]:
        yield from super().checks(exam)
        if not self.found.flaw:
            yield Check.of("settings", self._reasons_to_be_ignored(), "Prime Agent can read its settings.")
            yield Check.of("entry", self._reasons_to_be_off(), "", means="drifted")

    def leftovers(self) -> Iterator[Check]:
        """Upstream's own entry is not one of ours that has come back."""
        return super().leftovers() if _where(self.found.value, self.entry.is_ours_in_any_home) else iter(())

    def _refuse_other_adapters(self) -> None:
        for item in items_in(self.found.value) if self._context.options["preserve_settings"] else ():
            if self.entry.is_adapter(item) and not self.entry.is_ours_in_any_home(item):
                raise DkgError(
                    f"{self.entry.path} lists another DKG adapter, {item}, and preserve_settings is true. "
                    "Nothing was changed. Remove that entry, or set preserve_settings to false."
                )

    def _reasons_to_be_ignored(self) -> Iterator[Fault]:
        path = self.entry.path
        if self.found.text.startswith(BYTE_ORDER_MARK):
            detail = f"{path} starts with a byte order mark (BOM), so Prime Agent ignores it."
            yield Fault(detail, "Save it as UTF-8 without one.")
        if not all(isinstance(item, str) for item in items_in(self.found.value)):
            detail = f'"{_KEY}" in {path} has an item that is not a string, so Prime Agent cannot start.'
            yield Fault(detail, "Remove that item.")
        if self.entry.lock and self.is_lock_jammed:
            yield self.entry.lock.jam

    def _reasons_to_be_off(self) -> Iterator[Fault]:
        item, path = self.entry.switched_off_by(items_in(self.found.value)), self.entry.path
        if item and item.startswith("-"):
            yield Fault(f"The toggle {_quoted(item)} in {path} switches the adapter off.", f'Remove it from "{_KEY}".')
        elif item:
            detail = f"The glob {_quoted(item)} in {path} is a filter that switches the adapter off."
            yield Fault(detail, f'Add {_quoted("+" + self.entry.ours)} to "{_KEY}".')


def items_in(value: Json) -> list[Any]:
    """A missing key and null count as an empty list."""
    items = value.get(_KEY)
    return items if isinstance(items, list) else []


def _where(value: Json, is_meant: Callable[[object], bool]) -> list[Keys]:
    return [(_KEY, index) for index, item in enumerate(items_in(value)) if is_meant(item)]


def _is_reformatted(text: str, original: str) -> bool:
    """Whether the only difference is the layout that upstream's setup gives every file."""
    is_upstream_layout = text == json.dumps(disk.load_object(encode(text)), indent=2, ensure_ascii=False) + "\n"
    one, other = (
        {**value, _KEY: items_in(value)} for value in (Document.parse(text).value, Document.parse(original).value)
    )
    return is_upstream_layout and one == other


def _quoted(item: str) -> str:
    return json.dumps(item, ensure_ascii=False)


def _has_wildcard(item: str) -> bool:
    return "*" in item or "?" in item


def _is_filter(item: str) -> bool:
    return item.startswith(_TOGGLES) or _has_wildcard(item)
