"""What the items of `extensions` mean to Prime Agent, and which of them are a DKG adapter's."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..._edit.json_list import JsonList, Undo
from . import minimatch
from .layout import Layout

# The rule by which upstream's tools and the node know their own entry.
ADAPTER_NAME = "adapter-prime-agent"
_ADAPTER_PATH = re.compile(rf"(^|[/\\])(dkg-)?{ADAPTER_NAME}($|[/\\])|@origintrail-official/dkg-{ADAPTER_NAME}")
# The package's folder may hold other extensions, and so may a folder that merely has its name.
_OTHER_SCRIPT = re.compile(r"(^|[/\\])(?!(index|extension)\.\w+$)[^/\\]*\.[cm]?[jt]s$")
_PACKAGE = f"@origintrail-official/dkg-{ADAPTER_NAME}"
_TOGGLES = ("+", "-", "!")


@dataclass(frozen=True)
class Entries:
    layout: Layout
    recorded: str | None  # the entry that the state file names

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

    def without_adapters(self, extensions: JsonList) -> JsonList:
        return extensions.filtered([not self.is_adapter(item) for item in extensions.items], Undo())

    def hooked(self, extensions: JsonList) -> JsonList:
        """With ours as the one adapter: two would each open a bridge, and store every turn."""
        return self.without_adapters(extensions).appended(self.ours)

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


def _has_wildcard(item: str) -> bool:
    return "*" in item or "?" in item


def _is_filter(item: str) -> bool:
    return item.startswith(_TOGGLES) or _has_wildcard(item)
