"""Prime Agent's settings.json: reading it beside the agent, judging it, and the step that edits it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ..._edit.json_document import BYTE_ORDER_MARK, DocumentError, decode
from ..._edit.json_list import JsonList
from ..._edit.user_file import UserFile
from ..._engine.locks import PATIENCE_SECONDS
from ..._engine.steps import Step
from ..._runtime.errors import DkgError, Fault
from ..._runtime.locks import wait_until
from .entries import Entries
from .layout import Layout


@dataclass(frozen=True)
class Settings:
    file: UserFile
    parsed: JsonList | DocumentError
    is_lock_jammed: bool = False

    @classmethod
    def observe(cls, layout: Layout) -> Settings:
        """Read without the agent's lock, since taking that is a write.

        The agent saves in place, so an empty or broken file is believed only once two reads agree.
        """
        seen = cls.of(UserFile.observe(layout.settings))

        def has_settled() -> bool:
            nonlocal seen
            if seen.file.content is None or (isinstance(seen.parsed, JsonList) and seen.parsed.root):
                return True
            busy = layout.settings_lock.is_held()
            again = UserFile.observe(layout.settings)
            if again == seen.file:
                return not busy
            seen = cls.of(again)
            return False

        wait_until(has_settled, PATIENCE_SECONDS, layout.settings_lock.still_held)
        return cls(seen.file, seen.parsed, layout.settings_lock.is_jammed())

    @classmethod
    def of(cls, file: UserFile) -> Settings:
        return cls(file, parse(file.content or b""))

    @property
    def extensions(self) -> JsonList:
        if isinstance(self.parsed, DocumentError):
            raise DkgError(f"{self.file.path}, {self.parsed}, and run again.")
        return self.parsed


def parse(content: bytes) -> JsonList | DocumentError:
    try:
        return JsonList.parse(decode(content), "extensions")
    except DocumentError as error:
        return error


def edit_step(
    summary: str, settings: Settings, entries: Entries, edit: Callable[[Settings], bytes | None], by_hand: str
) -> Step:
    layout = entries.layout
    if settings.is_lock_jammed:
        raise DkgError(" ".join(_jammed_lock(layout)))
    return settings.file.edit_step(
        summary,
        lambda file: edit(settings if file is settings.file else Settings.of(file)),
        shown=partial(_adapter_items, entries),
        by_hand=by_hand,
        lock=layout.settings_lock,
    )


def reasons_to_be_ignored(settings: Settings, entries: Entries) -> Iterator[Fault]:
    """Why the agent would not take these settings at all."""
    path, extensions = entries.layout.settings, settings.extensions
    if extensions.text.startswith(BYTE_ORDER_MARK):
        detail = f"{path} starts with a byte order mark (BOM), so Prime Agent ignores it."
        yield Fault(detail, "Save it as UTF-8 without one.")
    if not all(isinstance(item, str) for item in extensions.items):
        detail = f'"extensions" in {path} has an item that is not a string, so Prime Agent cannot start.'
        yield Fault(detail, "Remove that item.")
    if settings.is_lock_jammed:
        yield _jammed_lock(entries.layout)


def reasons_to_be_off(extensions: JsonList, entries: Entries) -> Iterator[Fault]:
    item, path = entries.switched_off_by(extensions.items), entries.layout.settings
    if item and item.startswith("-"):
        yield Fault(f"The toggle {quoted(item)} in {path} switches the adapter off.", 'Remove it from "extensions".')
    elif item:
        detail = f"The glob {quoted(item)} in {path} is a filter that switches the adapter off."
        yield Fault(detail, f'Add {quoted("+" + entries.ours)} to "extensions".')


def _jammed_lock(layout: Layout) -> Fault:
    detail = f"The lock {layout.settings_lock.path} is a file, so Prime Agent cannot read its settings."
    return Fault(detail, "Remove that file.")


def quoted(item: str) -> str:
    return json.dumps(item, ensure_ascii=False)


def _adapter_items(entries: Entries, content: bytes) -> dict[str, list[str]]:
    parsed = parse(content)
    items = parsed.items if isinstance(parsed, JsonList) else []
    return {
        "extensions": [item for item in items if entries.is_adapter(item) or entries.is_managed_or_its_toggle(item)]
    }
