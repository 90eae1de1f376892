"""The part of a plan that concerns config.yaml: what to record, the backup, and the edit."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..._edit.json_document import DocumentError
from ..._edit.user_file import UserFile
from ..._edit.yaml_document import NotYamlError, YamlDocument
from ..._engine.steps import Step
from ..._install import backups
from ..._runtime.clock import iso_stamp
from ..._runtime.errors import DkgError, StalePlanError
from . import settings
from .machine import Machine
from .settings import NAME, PROVIDER, Settings, Undo

_SELECTED = re.compile(rb"""^[^#\n]*\bprovider["']?[ \t]*:[ \t]*["']?dkg(?![\w.-])""", re.M)


class Goal(Enum):
    SELECT = auto()
    TOOLS_ONLY = auto()  # as RESTORE, with the plugin enabled
    WITHHOLD = auto()  # select nobody
    RESTORE = auto()


_WORDS = {
    Goal.SELECT: ("select the dkg provider in", "Set memory.provider to dkg"),
    Goal.TOOLS_ONLY: ("enable the dkg tools in", "Add dkg to plugins.enabled, and take it out of memory.provider,"),
    Goal.WITHHOLD: ("take dkg out of", "Take dkg out of memory.provider and plugins.enabled"),
    Goal.RESTORE: ("undo our edits of", "Take dkg out of memory.provider and plugins.enabled"),
}


class _Edited(NamedTuple):
    document: YamlDocument
    undo: dict[str, Undo]
    replaced: str | None  # the provider that this edit displaces
    is_new_choice: bool  # whether what it displaces, a provider or none, is not what was on record


@dataclass(frozen=True)
class ProviderSelection:
    machine: Machine
    goal: Goal
    now: datetime

    @cached_property
    def method(self) -> str:
        """How the file changes: `surgical`, `backup-file` or `noop`."""
        current = self.machine.settings
        if isinstance(current.parsed, DocumentError) and not self._is_setup:
            if not _SELECTED.search(current.file.content or b""):
                return "noop"
            if isinstance(current.parsed, NotYamlError):
                return "backup-file"
        return "noop" if self._edited.document.text == current.document.text or self.is_left_to_owner else "surgical"

    @property
    def is_left_to_owner(self) -> bool:
        """A package manager would undo an edit, so one is made only to take back an earlier one."""
        return bool(self.machine.overlay.manager) and (self._is_setup or not self._recorded("provider", "plugin"))

    @property
    def replaced(self) -> str | None:
        return self._edited.replaced

    @property
    def latest_choice(self) -> str | None:
        """The provider that comes back."""
        return None if isinstance(self.machine.settings.parsed, DocumentError) else _choice(self._edited.undo)

    @cached_property
    def record(self) -> dict[str, Any]:
        """For the state, before the edit. The first snapshot stays, and `undo` has the latest choice."""
        state = self.machine.installed.state
        kept = ("priorMemoryProvider", "configBackupPath", "configCreated", "undo")
        record = {key: state.stored[key] for key in kept if key in state.stored}
        provider = self.machine.settings.get(*PROVIDER)
        is_withholding = self.goal is Goal.WITHHOLD and self.method == "surgical" and provider == NAME
        has_chosen = provider not in (None, "", NAME)
        record["providerWithheld"] = (state.withholds_provider and not has_chosen) or is_withholding
        if isinstance(self.machine.settings.parsed, DocumentError) or self.is_left_to_owner:
            return record
        record["undo"] = {name: undo._asdict() for name, undo in self._edited.undo.items()}
        if self.backup_path:
            record["configBackupPath"] = str(self.backup_path)
        if self.method == "surgical" and self._is_setup and self.machine.settings.file.content is None:
            record["configCreated"] = True
        prior = self._edited.undo.get("provider", Undo()).found
        if prior and isinstance(prior, str) and not state.prior_provider:
            backup = record.get("configBackupPath")
            record["priorMemoryProvider"] = {
                "provider": prior,
                "configBackupPath": backup,
                "capturedAt": iso_stamp(self.now),
            }
        return record

    @property
    def final_record(self) -> dict[str, Any]:
        """For the state, after the edit."""
        return self.record if self.goal is Goal.WITHHOLD else {**self.record, "providerWithheld": False}

    @cached_property
    def backup_path(self) -> Path | None:
        """One is made before our first edit, and again before each that displaces another choice."""
        layout, state = self.machine.layout, self.machine.installed.state
        if not (self._is_setup and self.method == "surgical") or self.machine.settings.file.content is None:
            return self.machine.backup.path
        recorded = backups.recorded_path(layout.settings, state.backup_path)
        if recorded and not self._edited.is_new_choice:
            return recorded
        holds_only_our_edits = state.stored.get("configCreated") is True and not self._edited.is_new_choice
        return None if holds_only_our_edits else backups.new_path(layout.settings, self.now)

    def back_up(self) -> Iterator[Step]:
        content = self.machine.settings.file.content
        if self.backup_path and self.backup_path != self.machine.backup.path and content is not None:
            yield backups.back_up(self.machine.layout.settings, self.backup_path, content)

    def steps(self) -> Iterator[Step]:
        if self.method == "noop":
            return
        layout, current = self.machine.layout, self.machine.settings
        self.machine.agent_folder.require_writable()
        summary = f"{_WORDS[self.goal][0]} {layout.settings}"
        if self.method == "backup-file":
            yield backups.keep_rejected(layout.settings, current.file.content or b"", self.now)
            summary = f"restore {layout.settings} from its backup"
        # Hermes takes no lock, so the file is only read again just before the rename.
        yield current.file.edit_step(summary, self._content_for, shown=_ours_in, by_hand=_WORDS[self.goal][1])

    def confirm(self) -> None:
        """Read again: nothing may be deleted while config.yaml still selects it."""
        current = Settings.of(UserFile.observe(self.machine.layout.settings))
        if current.get(*PROVIDER) == NAME and not self.is_left_to_owner:
            raise StalePlanError

    @property
    def _is_setup(self) -> bool:
        return self.goal in (Goal.SELECT, Goal.TOOLS_ONLY)

    @cached_property
    def _edited(self) -> _Edited:
        return self._edit(self.machine.settings)

    def _content_for(self, file: UserFile) -> bytes | None:
        is_as_planned = file == self.machine.settings.file
        if self.method == "backup-file":
            if not is_as_planned:  # these are not the bytes that were kept as rejected
                raise StalePlanError
            content = self._from_backup()
        else:
            edited = self._edited if is_as_planned else self._edit(Settings.of(file))
            if _choice(edited.undo) != _choice(self._edited.undo):  # the state does not know this provider
                raise StalePlanError
            content = edited.document.content
        we_created_file = self.machine.installed.state.stored.get("configCreated") is True
        return None if we_created_file and not content and not file.is_link else content

    def _from_backup(self) -> bytes:
        current = self.machine.settings
        if self._backup:
            return self._edit(Settings(current.file, self._backup)).document.content
        if self.machine.installed.state.stored.get("configCreated") is True:
            return b""
        raise DkgError(f"{current.file.path}, {current.parsed}, and run again. It selects dkg, and has no backup.")

    def _edit(self, current: Settings) -> _Edited:
        before = current.document
        undo = self._undo_for(before)
        on_record = _choice(undo)
        try:
            document = self._with_plugin(before, undo, enabled=False) if self.goal is Goal.SELECT else before
            document = self._with_provider(document, undo)
            document = self._with_plugin(document, undo, enabled=self.goal is Goal.TOOLS_ONLY)
        except DocumentError as error:
            raise DkgError(f"{current.file.path}, {error}, and run again.") from None
        provider = before.get(PROVIDER)
        is_displaced = self.goal is Goal.SELECT and provider and provider != NAME
        return _Edited(document, undo, str(provider) if is_displaced else None, _choice(undo) != on_record)

    def _with_provider(self, document: YamlDocument, undo: dict[str, Undo]) -> YamlDocument:
        state = self.machine.installed.state
        is_ours = settings.is_selected(document)
        if self.goal is Goal.SELECT:
            if not is_ours:
                document, fresh = settings.select(document)
                if fresh.found or not (state.withholds_provider and "provider" in undo):
                    undo["provider"] = fresh
            return document
        earlier = undo.get("provider", Undo())
        if self.goal is Goal.WITHHOLD and earlier.found:
            return settings.withhold(document) if is_ours else document
        if earlier.found and state.withholds_provider and not document.get(PROVIDER):
            document, is_ours = settings.select(document)[0], True
        if not is_ours:
            return document
        document = settings.deselect(document, earlier)
        # Upstream's disconnect deletes the line, and only its backup knows where that was.
        if not earlier.new and self._backup and _differ_in_order_alone(document, self._backup):
            return self._backup
        return document

    @staticmethod
    def _with_plugin(document: YamlDocument, undo: dict[str, Undo], *, enabled: bool) -> YamlDocument:
        if enabled and not settings.is_enabled(document):
            document, undo["plugin"] = settings.enable(document)
        elif not enabled and "plugin" in undo and settings.is_enabled(document):
            return settings.disable(document, undo["plugin"])
        return document

    def _undo_for(self, document: YamlDocument) -> dict[str, Undo]:
        """As recorded. For a state that is upstream's or is lost, as well as can be told."""
        state, undo = self.machine.installed.state, self._recorded("provider", "plugin")
        if state.prior_provider:
            undo.setdefault("provider", Undo(2, state.prior_provider))
        elif not state.stored and self.machine.has_our_files:
            if settings.is_selected(document) and "provider" not in undo:
                undo["provider"] = self._replayed(settings.select, settings.is_selected)
            if settings.is_enabled(document) and "plugin" not in undo:
                undo["plugin"] = self._replayed(settings.enable, settings.is_enabled)
        return undo

    def _recorded(self, *names: str) -> dict[str, Undo]:
        stored = self.machine.installed.state.part("undo")
        return {
            name: undo for name in names if isinstance(stored.get(name), dict) and (undo := Undo.read(stored[name]))
        }

    def _replayed(
        self, edit: Callable[[YamlDocument], tuple[YamlDocument, Undo]], is_made: Callable[[YamlDocument], bool]
    ) -> Undo:
        with suppress(DocumentError):
            if self._backup and not is_made(self._backup):
                return edit(self._backup)[1]
        return Undo()

    @cached_property
    def _backup(self) -> YamlDocument | None:
        content = self.machine.backup.content
        parsed = None if content is None else settings.parse(content)
        return parsed if isinstance(parsed, YamlDocument) else None


def _choice(undo: dict[str, Undo]) -> str | None:
    found = undo.get("provider", Undo()).found
    return str(found) if found else None


def _differ_in_order_alone(one: YamlDocument, other: YamlDocument) -> bool:
    return one.value == other.value and sorted(one.text.splitlines()) == sorted(other.text.splitlines())


def _ours_in(content: bytes) -> dict[str, Any]:
    parsed = settings.parse(content)
    if isinstance(parsed, DocumentError):
        return {}
    provider = {"memory.provider": str(parsed.get(PROVIDER))} if parsed.get(PROVIDER) else {}
    return {**provider, **({"plugins.enabled": [NAME]} if settings.is_enabled(parsed) else {})}
