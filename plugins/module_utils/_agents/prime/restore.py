"""Taking our entry out of the settings: surgically, or from the backup if they no longer parse."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial, reduce
from typing import Any

from ..._edit.json_document import NotJsonError, encode
from ..._edit.json_list import JsonList, Undo
from ..._engine.steps import Step
from ..._install import backups
from ..._runtime import disk
from ..._runtime.errors import DkgError, StalePlanError
from . import settings
from .entries import ADAPTER_NAME
from .machine import Machine
from .settings import Settings, quoted


@dataclass(frozen=True)
class Restore:
    machine: Machine
    now: datetime

    @cached_property
    def method(self) -> str:
        if not self._holds_entry(self.machine.settings):
            return "noop"
        return "backup-file" if isinstance(self.machine.settings.parsed, NotJsonError) else "surgical"

    def steps(self) -> Iterator[Step]:
        if self.method == "noop":
            return
        machine, path = self.machine, self.machine.layout.settings
        machine.agent_folder.require_writable()
        summary, edit = f"remove the adapter from {path}", self._unhooked
        if self.method == "backup-file":
            summary, edit = f"restore {path} from its backup", self._from_backup
            yield backups.keep_rejected(machine.layout.settings, machine.settings.file.content or b"", self.now)
        by_hand = f'Take {quoted(machine.installed.entries.ours)} out of its "extensions"'
        step = settings.edit_step(summary, machine.settings, machine.installed.entries, edit, by_hand)
        yield Step(step.summary, [*step.actions, self.confirm], step.diff)

    def forget_displaced(self) -> Iterator[Step]:
        """Once they are back, they are the developer's to delete."""
        layout = self.machine.layout
        if layout.displaced in self.machine.installed.tree:
            yield Step(f"remove {layout.displaced}", [self.confirm, partial(disk.remove, layout.displaced)])

    def confirm(self) -> None:
        """Read again: nothing may be deleted while the settings still point at it."""
        if self._holds_entry(Settings.observe(self.machine.layout)):
            raise StalePlanError

    def _holds_entry(self, current: Settings) -> bool:
        if isinstance(current.parsed, JsonList):
            return not all(self._keep(current.parsed)) or bool(self._owed(current.parsed))
        return ADAPTER_NAME.encode() in (current.file.content or b"")

    def _keep(self, extensions: JsonList) -> list[bool]:
        return [not self.machine.installed.entries.is_managed_or_its_toggle(item) for item in extensions.items]

    def _unhooked(self, current: Settings) -> bytes | None:
        state, extensions = self.machine.installed.state, current.extensions
        if untouched := self._backup_if_unchanged(extensions):
            return encode(untouched.text)
        extensions = reduce(JsonList.appended, self._owed(extensions), extensions)
        if state.undo:
            text = extensions.filtered(self._keep(extensions), state.undo).text
            return self._without_file(current) if not text and state.we_created_settings else encode(text)
        # The snapshot is upstream's, or is lost. The backup shows how the file looked.
        original = self._backup
        bare = extensions.filtered(self._keep(extensions), original.undo if original else Undo())
        if original and state.prior and _is_reformatted_by_upstream(bare, original):
            return encode(original.text)
        return encode(bare.text)

    def _owed(self, extensions: JsonList) -> list[str]:
        return [item for item in self.machine.installed.displaced if item not in extensions.items]

    def _backup_if_unchanged(self, extensions: JsonList) -> JsonList | None:
        """Only the backup knows where displaced items stood and, once the state is gone, that there were any."""
        installed, owed = self.machine.installed, self._owed(extensions)
        original = self._backup if owed or not installed.state.prior else None
        theirs = installed.entries.developers_adapters(original.items) if original else []
        if not (original and theirs) or (owed and owed != theirs):
            return None
        return original if installed.entries.hooked(original).text == extensions.text else None

    def _from_backup(self, current: Settings) -> bytes | None:
        if current.file != self.machine.settings.file:  # these are not the bytes that were kept as rejected
            raise StalePlanError
        if self._backup:
            return encode(reduce(JsonList.appended, self._owed(self._backup), self._backup).text)
        if self.machine.installed.state.we_created_settings:
            return self._without_file(current)
        raise DkgError(f"{current.file.path}, {current.parsed}, and run again. It holds our entry, and has no backup.")

    @cached_property
    def _backup(self) -> JsonList | None:
        content = self.machine.backup.content
        parsed = None if content is None else settings.parse(content)
        return parsed.filtered(self._keep(parsed), Undo()) if isinstance(parsed, JsonList) else None

    @staticmethod
    def _without_file(current: Settings) -> bytes | None:
        """A file that we created goes, unless the developer has since moved it into their dotfiles."""
        return b"{}\n" if current.file.is_link else None


def _is_reformatted_by_upstream(bare: JsonList, original: JsonList) -> bool:
    """Whether the only difference is the layout that upstream's setup gives every file."""
    value: Any = disk.load_object(encode(bare.text))
    is_upstream_layout = bare.text == json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    return is_upstream_layout and (bare.items, bare.others) == (original.items, original.others)
