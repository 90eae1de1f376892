"""One of the developer's two files as it is, and the steps that put our entry in and take it out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial

from ..._edit.json_document import DocumentError, decode, encode
from ..._edit.user_file import UserFile, refuse_oversize
from ..._engine.steps import Step
from ..._runtime.coding_agents import SERVER_NAME
from ..._runtime.errors import DkgError, StalePlanError
from ..._runtime.text import Json, as_object
from .. import backups
from ..backups import Backup
from .entries import Entry


@dataclass(frozen=True)
class TheirFile:
    entry: Entry
    file: UserFile
    record: Json  # of the state: what an exact undo needs
    is_claimed: bool  # whether what stands in our place is ours, even if it has been changed
    backup: Backup
    has_leftover_lock: bool

    @classmethod
    def observe(cls, entry: Entry, record: Json, *, is_connected: bool) -> TheirFile:
        backup = (
            Backup.at(backups.recorded_path(entry.path, record.get("backup"))) if record else Backup.newest(entry.path)
        )
        has_lock = entry.lock is not None and entry.lock.is_left_by_us()
        return cls(entry, UserFile.observe(entry.path), record, is_connected and bool(record), backup, has_lock)

    @cached_property
    def text(self) -> str:
        return decode(self.file.content or b"")

    @cached_property
    def _parsed(self) -> Json | DocumentError:
        try:
            return self.entry.parse(self.text)
        except DocumentError as error:
            return error

    @property
    def value(self) -> Json:
        """Empty if the file does not parse."""
        return as_object(self._parsed)

    @property
    def flaw(self) -> str | None:
        return f"{self.entry.path}, {self._parsed}" if isinstance(self._parsed, DocumentError) else None

    @property
    def holds_entry(self) -> bool:
        if self.flaw:
            return self.entry.mark in self.text
        return bool(self.entry.places(self.value)) and not self.is_foreign

    @property
    def is_foreign(self) -> bool:
        return not self.is_claimed and self.entry.is_taken(self.value)

    @property
    def is_complete(self) -> bool:
        return not (self.entry.changes(self.value) or self.entry.surplus(self.value))

    def new_record(self, now: datetime) -> Json:
        """The first backup wins. The rest describes the file as it last was without our entry."""
        if self.is_complete:
            return self.record or {"fileExisted": True, "overwritten": {}, "backup": None}
        self._refuse_to_add()
        with self._as_refusal():
            overwritten = self.entry.undo(self.text)
        earlier = self.record if self.holds_entry else {}
        backup = backups.recorded_path(self.entry.path, self.record.get("backup"))
        if backup is None and self.entry.is_backed_up and self.file.content is not None and not earlier:
            backup = backups.new_path(self.entry.path, now)
        return {
            "fileExisted": bool(earlier.get("fileExisted", self.file.content is not None)),
            "overwritten": {**as_object(earlier.get("overwritten")), **overwritten},
            "backup": backup and backup.name,
        }

    def back_up(self, record: Json) -> Iterator[Step]:
        """Also when the state names a backup that a killed run never made."""
        path = backups.recorded_path(self.entry.path, record.get("backup"))
        if path and path != self.backup.path and not self.is_complete and self.file.content is not None:
            yield backups.back_up(self.entry.path, path, self.file.content)

    def add(self) -> Iterator[Step]:
        if not self.is_complete:
            wanted = self.entry.added("", {}).strip()
            yield self._edit(f"add the {self.entry.name} to {self.entry.path}", TheirFile._added, f"Merge in {wanted}")

    def remove(self, now: datetime) -> Iterator[Step]:
        if not self.holds_entry:
            return
        path, by_hand = self.entry.path, f"Take out the {self.entry.name} that name(s) {SERVER_NAME}"
        if self.flaw:
            yield backups.keep_rejected(path, self.file.content or b"", now)
            yield self._edit(f"restore {path} from its backup", partial(TheirFile._restored, kept=self.file), by_hand)
        else:
            yield self._edit(f"remove the {self.entry.name} from {path}", TheirFile._removed, by_hand)

    def confirm_removal(self) -> None:
        """Read again: nothing may be deleted while the agent still calls it."""
        if self._as_of(UserFile.observe(self.entry.path)).holds_entry:
            raise StalePlanError

    def tidy_up(self) -> Iterator[Step]:
        if self.entry.lock and self.has_leftover_lock:
            yield Step("remove the lock of a killed run", [self.entry.lock.clear])

    def _edit(self, summary: str, edit: Callable[[TheirFile], bytes | None], by_hand: str) -> Step:
        def of_current(file: UserFile) -> bytes | None:
            with self._as_refusal():
                return edit(self._as_of(file))

        return self.file.edit_step(summary, of_current, shown=self._shown, by_hand=by_hand, lock=self.entry.lock)

    def _as_of(self, file: UserFile) -> TheirFile:
        return self if file == self.file else replace(self, file=file)

    def _shown(self, content: bytes) -> Json:
        return self.entry.shown(self._as_of(replace(self.file, content=content)).value)

    def _added(self) -> bytes:
        self._refuse_to_add()
        content = encode(self.entry.added(self.text, self.value))
        refuse_oversize(self.entry.path, content)
        return content

    def _removed(self) -> bytes | None:
        if self.flaw or not self.holds_entry:  # since the plan was made
            raise StalePlanError
        text = self.entry.removed(self.text, self.value, self._overwritten)
        return self._nothing() if not text and self.record.get("fileExisted") is False else encode(text)

    @property
    def _overwritten(self) -> Json:
        """With the state lost, the backup shows how the file looked."""
        if not self.record and self.backup.content is not None:
            with suppress(DocumentError):
                return self.entry.undo(decode(self.backup.content))
        return as_object(self.record.get("overwritten"))

    def _restored(self, kept: UserFile) -> bytes | None:
        if self.file != kept:
            raise StalePlanError
        if self.backup.content is not None:
            original = self._as_of(replace(self.file, content=self.backup.content))
            if not original.flaw:
                return original._removed() if original.holds_entry else self.backup.content
        if self.entry.is_backed_up and self.record.get("fileExisted") is False:
            return self._nothing()
        raise DkgError(f"{self.flaw}, and run again. It holds our {self.entry.name}, and has no backup.")

    def _nothing(self) -> bytes | None:
        """A file that we created goes, unless the developer has since moved it into their dotfiles."""
        return self.entry.empty if self.file.is_link else None

    def _refuse_to_add(self) -> None:
        if self.flaw:
            raise DkgError(f"{self.flaw}, and run again.")
        if self.is_foreign:
            raise DkgError(
                f"{self.entry.path} has a server named {SERVER_NAME} that is not ours. Nothing was changed. "
                "Rename or remove it, and run again."
            )

    @contextmanager
    def _as_refusal(self) -> Iterator[None]:
        try:
            yield
        except DocumentError as error:
            raise DkgError(f"{self.entry.path}, {error}, and run again.") from None
