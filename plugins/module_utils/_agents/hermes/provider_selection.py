"""The resource that is our edit of config.yaml: what to record, the backup, the splice, and its drift."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._setup import backups
from ..._setup.checks import Check
from ..._setup.engine import Step
from ..._setup.json_splice import DocumentError, MalformedError
from ..._setup.resources import Context, Part, Resource, Stage
from ..._setup.user_file import UserFile
from ..._setup.yaml_document import YamlDocument
from ..._shared.clock import iso_stamp
from ..._shared.errors import DkgError, Fault, StalePlanError
from ..._shared.text import Json, as_object
from . import settings
from .layout import PRIMARY, TOOLS_ONLY
from .profile import YAML_RECORD, Profile
from .settings import NAME, PROVIDER, ConfigYaml, Undo

if TYPE_CHECKING:
    from ..._setup.health import Examination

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


class ProviderSplice(Resource):
    stage = Stage.SPLICE

    def __init__(self, context: Context, profile: Profile) -> None:
        self._context, self._profile = context, profile
        self._mode = context.config.get("memory_mode", PRIMARY)

    @cached_property
    def wanted(self) -> ProviderSelection:
        goal = Goal.TOOLS_ONLY if self._mode == TOOLS_ONLY else Goal.SELECT
        return ProviderSelection(self._profile, goal, self._context.now)

    def install(self) -> Part:
        profile, selection, path = self._profile, self.wanted, self._profile.layout.settings
        if self._context.options["preserve_provider"] and selection.replaced:
            raise DkgError(
                f"{path} selects the memory provider {selection.replaced}, and preserve_provider is true. "
                "Nothing was changed. Set it to false, or memory_mode to tools-only."
            )
        part = selection.part()
        if repeat := self._repeated_key():
            if self._is_strict:
                raise DkgError(f"{repeat.detail} Nothing was changed. {repeat.fix}")
            part.notes_on_change.append(" ".join(repeat))
        if selection.replaced and selection.method != "noop":
            part.displace(path, "memory.provider", selection.replaced)
        part.problems += map(" ".join, self._outside_faults())
        is_swapped = selection.goal is Goal.SELECT and "priorMemoryProvider" in part.state
        prior, backup = (
            selection.latest_choice if is_swapped else None,
            selection.backup_path and str(selection.backup_path),
        )
        part.result["provider_swap"] = {"previous_provider": prior, "backup_path": backup} if prior else None
        part.result["backup_path"] = str(profile.first_backup) if profile.first_backup else backup
        return part

    def disconnect(self) -> Part:
        return self._take_out(Goal.RESTORE if self._context.options["restore_provider"] else Goal.WITHHOLD)

    def remove(self) -> Part:
        return self._take_out(Goal.RESTORE)

    def confirm_removal(self) -> None:
        is_left = ProviderSelection(self._profile, Goal.RESTORE, self._context.now).is_left_to_owner
        if ConfigYaml.of(UserFile.observe(self._profile.layout.settings)).get(*PROVIDER) == NAME and not is_left:
            raise StalePlanError

    def checks(self, _exam: Examination) -> Iterator[Check]:
        current, rerun = self._profile.settings, self._profile.layout.rerun
        path, is_provider = current.file.path, self._mode != TOOLS_ONLY
        outside = [*self._outside_faults(), *filter(None, [self._repeated_key() if self._is_strict else None])]
        well = "The provider in force is dkg." if is_provider else "The plugin is enabled, for its tools alone."
        if isinstance(current.parsed, DocumentError):
            yield Check.of(
                "provider", [Fault(f"Hermes ignores all of {path}: {current.parsed}.", rerun)], "", means="drifted"
            )
        elif outside or self._profile.overlay.is_loaded(current, self._mode):  # no run of ours can mend these
            yield Check.of("provider", outside, well)
        else:
            wrong = f"selects {current.get(*PROVIDER) or 'no memory provider'}, not dkg"
            detail = f"{path} {wrong if is_provider else 'does not enable the plugin'}."
            yield Check.of("provider", [Fault(detail, rerun)], "", means="drifted")

    def leftovers(self) -> Iterator[Check]:
        """A clone, or files from a backup, carry our edits. A disconnected profile keeps its key."""
        profile, state = self._profile, self._profile.installed.state
        is_selected = state.is_disconnected and profile.settings.get(*PROVIDER) == NAME and not profile.overlay.manager
        for path in [profile.layout.settings] if is_selected else profile.stray_edits:
            yield Check.of(
                "provider", [Fault(f"{path} still carries our edit.", profile.layout.rerun)], "", means="drifted"
            )

    def _take_out(self, goal: Goal) -> Part:
        profile, selection = self._profile, ProviderSelection(self._profile, goal, self._context.now)
        part, notes = selection.part(), []
        prior, provider = selection.latest_choice, profile.settings.get(*PROVIDER)
        was_selected = prior or as_object(profile.yaml_record.get("overwritten")).get("provider")
        if was_selected and provider and provider not in (NAME, prior):
            notes.append(f"The developer has since chosen the memory provider {provider}, which stays.")
        if profile.overlay.get(*PROVIDER) == NAME:
            notes.append(f"The administrator's overlay in {profile.overlay.folder} still selects dkg.")
        if selection.is_left_to_owner and provider == NAME:
            notes.append("This Hermes is managed by a package manager, whose configuration still selects dkg.")
        if not profile.has_records and selection.method == "surgical" and prior:
            notes.append(
                f"{profile.layout.agent_dir} has no record of its own. The memory provider {prior} comes back from its "
                "backup, or from the profile that it was cloned from."
            )
        backup = profile.first_backup or profile.backup.path
        return replace(
            part, notes_on_change=notes, restores=[selection.method], result={"backup_path": backup and str(backup)}
        )

    def _outside_faults(self) -> Iterator[Fault]:
        overlay, current = self._profile.overlay, self._profile.settings
        yield from overlay.faults(current, self._mode)
        if overlay.manager and not overlay.is_loaded(current, self._mode):
            yield overlay.managed_fault(self._mode)

    @property
    def _is_strict(self) -> bool:
        return bool(self._profile.hermes and self._profile.hermes.refuses_repeated_keys)

    def _repeated_key(self) -> Fault | None:
        """Earlier releases of Hermes take the last of the two."""
        parsed = self._profile.settings.parsed
        if not (isinstance(parsed, YamlDocument) and (repeat := parsed.repeated_key())):
            return None
        who = "This Hermes ignores" if self._is_strict else "The latest releases of Hermes will ignore"
        return Fault(f"{who} all of {self._profile.layout.settings}, {repeat}.", "Merge the two.")


@dataclass(frozen=True)
class ProviderSelection:
    """The way from config.yaml as it is to one goal."""

    profile: Profile
    goal: Goal
    now: datetime

    @cached_property
    def method(self) -> str:
        """How the file changes: `surgical`, `backup-file` or `noop`."""
        current = self.profile.settings
        if isinstance(current.parsed, DocumentError) and not self._is_setup:
            if not _SELECTED.search(current.file.content or b""):
                return "noop"
            if isinstance(current.parsed, MalformedError):
                return "backup-file"
        return "noop" if self._edited.document.text == current.document.text or self.is_left_to_owner else "surgical"

    @property
    def is_left_to_owner(self) -> bool:
        """A package manager would undo an edit, so one is made only to take back an earlier one."""
        return bool(self.profile.overlay.manager) and (self._is_setup or not self._recorded("provider", "plugin"))

    @property
    def replaced(self) -> str | None:
        return self._edited.replaced

    @property
    def latest_choice(self) -> str | None:
        """The provider that comes back."""
        return None if isinstance(self.profile.settings.parsed, DocumentError) else _choice(self._edited.undo)

    def part(self) -> Part:
        layout, content, record = self.profile.layout, self.profile.settings.file.content, self._record()
        part = Part(list(self._steps()), undo={YAML_RECORD: record})
        if self.goal is not Goal.WITHHOLD:
            part.undo_afterwards[YAML_RECORD] = {**record, "withheld": False}
        if self.backup_path and self.backup_path != self.profile.backup.path and content is not None:
            part.backups.append(backups.back_up(layout.settings, self.backup_path, content))
        # Upstream's tools restore from this snapshot, and the first one wins.
        found = as_object(as_object(record.get("overwritten")).get("provider")).get("found")
        if found and isinstance(found, str) and not self.profile.prior_provider:
            backup = self.backup_path and str(self.backup_path)
            part.state["priorMemoryProvider"] = {
                "provider": found,
                "configBackupPath": backup,
                "capturedAt": iso_stamp(self.now),
            }
        elif snapshot := self.profile.installed.state.part("priorMemoryProvider"):
            part.state["priorMemoryProvider"] = snapshot
        return part

    def _record(self) -> Json:
        """As it is written before the edit. It has the developer's latest choice."""
        profile, provider = self.profile, self.profile.settings.get(*PROVIDER)
        is_withholding = self.goal is Goal.WITHHOLD and self.method == "surgical" and provider == NAME
        has_chosen = provider not in (None, "", NAME)
        withheld = (profile.withholds_provider and not has_chosen) or is_withholding
        record = {"fileExisted": True, "backup": None, **profile.yaml_record, "withheld": withheld}
        if isinstance(profile.settings.parsed, DocumentError) or self.is_left_to_owner:
            return record
        record["overwritten"] = {name: undo._asdict() for name, undo in self._edited.undo.items()}
        if self.backup_path:
            record["backup"] = self.backup_path.name
        if self.method == "surgical" and self._is_setup and profile.settings.file.content is None:
            record["fileExisted"] = False
        return record

    @property
    def _we_created_file(self) -> bool:
        return self.profile.yaml_record.get("fileExisted") is False

    @cached_property
    def backup_path(self) -> Path | None:
        """One is made before our first edit, and again before each that displaces another choice."""
        layout, recorded = self.profile.layout, self.profile.recorded_backup
        if not (self._is_setup and self.method == "surgical") or self.profile.settings.file.content is None:
            return self.profile.backup.path
        if recorded and not self._edited.is_new_choice:
            return recorded
        holds_only_our_edits = self._we_created_file and not self._edited.is_new_choice
        return None if holds_only_our_edits else backups.new_path(layout.settings, self.now)

    def _steps(self) -> Iterator[Step]:
        if self.method == "noop":
            return
        layout, current = self.profile.layout, self.profile.settings
        summary = f"{_WORDS[self.goal][0]} {layout.settings}"
        if self.method == "backup-file":
            yield backups.keep_rejected(layout.settings, current.file.content or b"", self.now)
            summary = f"restore {layout.settings} from its backup"
        # Hermes takes no lock, so the file is only read again just before the rename.
        yield current.file.edit_step(summary, self._content_for, shown=_ours_in, by_hand=_WORDS[self.goal][1])

    @property
    def _is_setup(self) -> bool:
        return self.goal in (Goal.SELECT, Goal.TOOLS_ONLY)

    @cached_property
    def _edited(self) -> _Edited:
        return self._edit(self.profile.settings)

    def _content_for(self, file: UserFile) -> bytes | None:
        is_as_planned = file == self.profile.settings.file
        if self.method == "backup-file":
            if not is_as_planned:  # these are not the bytes that were kept as rejected
                raise StalePlanError
            content = self._from_backup()
        else:
            edited = self._edited if is_as_planned else self._edit(ConfigYaml.of(file))
            if _choice(edited.undo) != _choice(self._edited.undo):  # the state does not know this provider
                raise StalePlanError
            content = edited.document.content
        return None if self._we_created_file and not content and not file.is_link else content

    def _from_backup(self) -> bytes:
        current = self.profile.settings
        if self._backup:
            return self._edit(ConfigYaml(current.file, self._backup)).document.content
        if self._we_created_file:
            return b""
        raise DkgError(f"{current.file.path}, {current.parsed}, and run again. It selects dkg, and has no backup.")

    def _edit(self, current: ConfigYaml) -> _Edited:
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
        withholds = self.profile.withholds_provider
        is_ours = settings.is_selected(document)
        if self.goal is Goal.SELECT:
            if not is_ours:
                document, fresh = settings.select(document)
                if fresh.found or not (withholds and "provider" in undo):
                    undo["provider"] = fresh
            return document
        earlier = undo.get("provider", Undo())
        if self.goal is Goal.WITHHOLD and earlier.found:
            return settings.withhold(document) if is_ours else document
        if earlier.found and withholds and not document.get(PROVIDER):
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
        """As recorded. For records that are upstream's or are lost, as well as can be told."""
        profile, undo = self.profile, self._recorded("provider", "plugin")
        if profile.prior_provider:
            undo.setdefault("provider", Undo(2, profile.prior_provider))
        elif not profile.has_records and profile.has_our_files:
            if settings.is_selected(document) and "provider" not in undo:
                undo["provider"] = self._replayed(settings.select, settings.is_selected)
            if settings.is_enabled(document) and "plugin" not in undo:
                undo["plugin"] = self._replayed(settings.enable, settings.is_enabled)
        return undo

    def _recorded(self, *names: str) -> dict[str, Undo]:
        stored = as_object(self.profile.yaml_record.get("overwritten"))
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
        content = self.profile.backup.content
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
