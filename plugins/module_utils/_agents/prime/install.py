"""The plan for `present`: the snapshot, the backup, our files, and only then the developer's settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ..._edit.json_document import encode
from ..._edit.user_file import refuse_oversize
from ..._engine import file_steps
from ..._engine.steps import Plan, Step
from ..._install import backups, displaced
from ..._install.displaced import Displaced
from ..._install.receipt import Origin
from ..._install.release import Release
from ..._runtime import disk
from ..._runtime.clock import iso_stamp
from ..._runtime.errors import StalePlanError
from ..._runtime.node.address import NodeAccess
from ..._runtime.ownership import MARK
from . import settings
from .machine import Machine, State, stored_form
from .settings import Settings, quoted


@dataclass(frozen=True)
class SetupPlanner:
    machine: Machine
    node: NodeAccess
    config: Mapping[str, Any]
    release: Release
    skill: Mapping[Path, bytes]
    now: datetime
    origin: Origin

    def plan(self) -> Plan:
        machine, installed = self.machine, self.machine.installed
        installed.refuse_to_install_over(self.node)
        hook_up = list(self._hook_up())
        if self._needs_edit or not installed.exists:
            machine.agent_folder.require_writable()
        steps = [
            *self._forget_former_sessions(),
            *installed.record_intent(self._new_state.stored, machine.missing_folders),
            *self._record_displaced(),
            *self._back_up(),
            *self._place_files(),
            *hook_up,
            *self.release.clear_others(installed.tree),
        ]
        backup_path = self._new_state.backup_path(machine.layout)
        has_backup = backup_path and (machine.backup.path or self._needs_backup)
        notes = list(machine.backup_notes) if self._needs_backup else []
        plan = Plan(steps, list(self._problems()), notes, {"backup_path": str(backup_path) if has_backup else None})
        return displaced.report(
            plan, (Displaced(machine.layout.settings, "extensions", one) for one in self._displaced)
        )

    def _forget_former_sessions(self) -> Iterator[Step]:
        layout, installed = self.machine.layout, self.machine.installed
        if installed.state.former_dir and installed.tree.has_folder(layout.sessions):
            actions = [partial(disk.remove, layout.sessions), partial(disk.make_folder, layout.sessions)]
            yield Step(f"forget the sessions of {installed.state.former_dir}", actions)

    def _record_displaced(self) -> Iterator[Step]:
        installed = self.machine.installed
        if self._displaced:
            record = {**MARK, "extensions": list(dict.fromkeys([*installed.displaced, *self._displaced]))}
            yield from file_steps.ensure_json(installed.tree, installed.layout.displaced, record)

    @cached_property
    def _displaced(self) -> list[str]:
        return self.machine.installed.entries.developers_adapters(self.machine.settings.extensions.items)

    def _back_up(self) -> Iterator[Step]:
        path, content = self._new_state.backup_path(self.machine.layout), self.machine.settings.file.content
        if self._needs_backup and path and content is not None:
            yield backups.back_up(self.machine.layout.settings, path, content)

    def _place_files(self) -> Iterator[Step]:
        layout, installed = self.machine.layout, self.machine.installed
        loader, skill = {layout.loader: self.release.loader}, {} if self._skill_problem else self.skill
        yield from installed.place(self.config, self.release, {**loader, **skill}, self.origin)
        yield from file_steps.ensure_folder(installed.tree, layout.sessions)
        yield from file_steps.ensure_files(installed.tree, layout.state_dir, loader)
        if skill:
            yield from file_steps.merged(f"install the skill in {layout.skill}", self._place_skill())

    def _place_skill(self) -> Iterator[Step]:
        layout = self.machine.layout
        if layout.skill.parent in self.machine.missing_folders:
            yield file_steps.create_folder(layout.skill.parent)
        # The agent finds a skill by its SKILL.md, so that comes last.
        files = dict(sorted(self.skill.items(), key=lambda file: file[0].name == "SKILL.md"))
        yield from self.machine.skill.install(files, {"config": str(layout.config)})

    def _hook_up(self) -> Iterator[Step]:
        if self._needs_edit:
            entries = self.machine.installed.entries
            by_hand = f'Make {quoted(entries.ours)} the one DKG entry in its "extensions"'
            summary = f"add the adapter to {entries.layout.settings}"
            yield settings.edit_step(summary, self.machine.settings, entries, self._hooked, by_hand)

    def _hooked(self, current: Settings) -> bytes:
        entries = self.machine.installed.entries
        if entries.developers_adapters(current.extensions.items) != self._displaced:  # one is not on record
            raise StalePlanError
        content = encode(entries.hooked(current.extensions).text)
        refuse_oversize(current.file.path, content)
        return content

    def _problems(self) -> Iterator[str]:
        extensions, entries = self.machine.settings.extensions, self.machine.installed.entries
        yield from map(" ".join, settings.reasons_to_be_ignored(self.machine.settings, entries))
        yield from map(" ".join, settings.reasons_to_be_off(extensions, entries))
        if self._skill_problem:
            yield f"The kernel skill was not installed, because {self._skill_problem}. Mend that and run again."

    @cached_property
    def _skill_problem(self) -> str | None:
        if self.machine.skill.is_in_the_way_of(self.skill):
            return f"{self.machine.layout.skill} holds something else in its place"
        return self.machine.skill_obstacle

    @cached_property
    def _needs_edit(self) -> bool:
        entries = self.machine.installed.entries
        found = [item for item in self.machine.settings.extensions.items if entries.is_adapter(item)]
        return len(found) != 1 or not entries.is_ours(found[0])

    @property
    def _needs_backup(self) -> bool:
        """Also when the state names a backup that a killed run, or upstream's setup, never made."""
        is_missing = self.machine.backup.path != self._new_state.backup_path(self.machine.layout)
        return self._needs_edit and is_missing and self.machine.settings.file.content is not None

    @cached_property
    def _new_state(self) -> State:
        old = self.machine.installed.state
        created = [*self.machine.created_folders, *self.machine.missing_folders]
        entry = {"extensionPath": self.machine.installed.entries.ours}
        return State(
            {
                **old.configured(self.machine.layout.account.home, self.node, created, self.now),
                **entry,
                **self._snapshot(),
            }
        )

    def _snapshot(self) -> dict[str, Any]:
        """The first snapshot wins."""
        old, file = self.machine.installed.state, self.machine.settings.file
        kept = {key: value for key, value in old.stored.items() if old.prior and key in ("priorSettings", "laterUndo")}
        if not self._needs_edit or (old.prior and not (old.is_disconnected and old.undo)):
            return kept
        bare = self.machine.installed.entries.without_adapters(self.machine.settings.extensions)
        undo = stored_form(bare.undo, file_existed=file.content is not None)
        if old.prior:
            return kept if undo == old.stored_undo else {**kept, "laterUndo": undo}
        backup_path = backups.new_path(self.machine.layout.settings, self.now)
        prior = {
            "extensionsSnapshot": [item for item in bare.items if isinstance(item, str)],
            "settingsBackupPath": None if file.content is None else str(backup_path),
            "capturedAt": iso_stamp(self.now),
            "undo": undo,
        }
        return {"priorSettings": prior}
