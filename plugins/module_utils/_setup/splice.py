"""The resource that is an entry of ours in a JSON or TOML file of the developer's."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from .._shared.connections import SERVER_NAME
from .._shared.disk import comes_true
from .._shared.errors import DkgError, Fault, StalePlanError
from .._shared.text import Json, as_object
from . import backups
from .backups import Backup
from .checks import Check
from .engine import Step
from .json_splice import (
    BYTE_ORDER_MARK,
    Document,
    DocumentError,
    Keys,
    MalformedError,
    decode,
    empty_containers,
    encode,
    with_member,
    without_member,
)
from .locks import PATIENCE_SECONDS, FolderLock
from .resources import Context, Part, Resource, Stage
from .user_file import UserFile, refuse_oversize

if TYPE_CHECKING:
    from .health import Examination

_BLANK = "blank"  # among what was overwritten: the whole text of a file that had no keys
_NO_KEYS = re.compile(r"\ufeff?[ \t\r\n]*(\{[ \t\r\n]*\}[ \t\r\n]*)?")


class Entry(ABC):
    """What one agent needs in one file. Nothing here reads a file.

    A file's `value` is what `parse` gives, and its `record` is in undo.json. The splices are JSON's unless overridden.
    """

    name: ClassVar[str]
    empty: ClassVar[bytes] = b"{}\n"
    overwritten_if_unknown: ClassVar[Json] = {}
    with_member, without_member = staticmethod(with_member), staticmethod(without_member)

    def __init__(self, path: Path, lock: FolderLock | None = None, *, is_backed_up: bool = True) -> None:
        self.path, self.lock, self.is_backed_up = path, lock, is_backed_up

    @property
    @abstractmethod
    def mark(self) -> str:
        """By which the entry is known in a file that no longer parses."""

    @abstractmethod
    def places(self, value: Json) -> list[Keys]:
        """Of all that is ours."""

    @abstractmethod
    def changes(self, value: Json) -> list[tuple[Keys, Any]]:
        """What has still to be set."""

    @abstractmethod
    def shown(self, value: Json) -> Json:
        """For the diff, so nothing that the developer wrote."""

    def surplus(self, value: Json) -> list[Keys]:
        """What has to go once the changes are made."""
        return []

    def displaced(self, value: Json) -> list[str]:
        """The developer's values among the surplus, which removal puts back."""
        return []

    def owed(self, value: Json, record: Json) -> list[str]:
        """Those that were displaced and are not back yet."""
        return []

    def is_taken(self, value: Json) -> bool:
        """Whether what stands in our place is not as we write it, and so may be the developer's."""
        return False

    def drift(self, value: Json) -> Iterator[str]:
        if self.changes(value) or self.surplus(value):
            yield f"Our entry in {self.path} is {'not as installed' if self.places(value) else 'missing'}."

    @property
    def how_to_add(self) -> str:
        return f"Merge in {self.added('', {}).strip()}"

    @property
    def how_to_remove(self) -> str:
        return f"Take out the {self.name} that name(s) {SERVER_NAME}"

    def parse(self, text: str) -> Json:
        return Document.parse(self.strict(text)).value

    @staticmethod
    def strict(text: str) -> str:
        """Without what the agent allows and JSON does not."""
        return text

    def overwritten(self, text: str, earlier: Json | None) -> Json:
        """What `added` overwrites, on top of what an `earlier` edit did that is still in the file."""
        if _NO_KEYS.fullmatch(text):
            return {_BLANK: text}
        return {
            **(earlier or {}),
            **empty_containers(self.strict(text), (keys for keys, _value in self.changes(self.parse(text)))),
        }

    def added(self, text: str, value: Json) -> str:
        if not text.strip(f"{BYTE_ORDER_MARK} \t\r\n"):
            text = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK) + ("{}\r\n" if "\r\n" in text else "{}\n")
        for keys, wanted in self.changes(value):
            text = self.with_member(text, keys, wanted)
        return self._without(text, self.surplus(value), {})

    def removed(self, text: str, value: Json, record: Json, original: str | None) -> str:
        """`original` is the backup's text. Where the record does not say how the file looked, that shows it."""
        overwritten = record.get("overwritten")
        if not isinstance(overwritten, dict):
            overwritten = self.overwritten_if_unknown if original is None else self.overwritten(original, None)
        text, blank = self._without(text, self.places(value), overwritten), overwritten.get(_BLANK)
        return blank if isinstance(blank, str) and _NO_KEYS.fullmatch(blank) and not self.parse(text) else text

    def _without(self, text: str, places: list[Keys], overwritten: Json) -> str:
        for keys in reversed(places):
            text = self.without_member(text, keys, overwritten)
        return text


@dataclass(frozen=True)
class _Version:
    """One content of the file."""

    entry: Entry
    file: UserFile

    @cached_property
    def text(self) -> str:
        return decode(self.file.content or b"")

    @cached_property
    def parsed(self) -> Json | DocumentError:
        try:
            return self.entry.parse(self.text)
        except DocumentError as error:
            return error

    @property
    def flaw(self) -> str | None:
        return f"{self.entry.path}, {self.parsed}" if isinstance(self.parsed, DocumentError) else None

    @property
    def value(self) -> Json:
        """Empty if the file does not parse."""
        return as_object(self.parsed)


class Splice(Resource):
    stage = Stage.SPLICE

    def __init__(self, context: Context, entry: Entry, *, is_wanted: bool = True) -> None:
        installed, path, lock = context.installed, entry.path, entry.lock
        self.entry, self._context, self._is_wanted = entry, context, is_wanted
        self._name = os.path.relpath(path, installed.layout.agent_dir)
        self._record = as_object(installed.undo.get(self._name))
        # Whether what stands in our place is ours, even if it has been changed.
        self._is_claimed = bool(self._record) and not installed.state.is_disconnected
        self.found = self._read()
        recorded = backups.recorded_path(path, self._record.get("backup"))
        self.backup = Backup.at(recorded) if self._record else Backup.newest(path)
        self._backup_notes = [] if self._is_complete else list(backups.repository_notes(path))
        self._has_leftover_lock = bool(lock and lock.is_left_by_us())
        self.is_lock_jammed = bool(lock and lock.is_jammed())

    def install(self) -> Part:
        if not self._is_wanted:
            return self.remove()
        entry, part = self.entry, self._tidy_up()
        self._refuse_to_add(self.found)
        part.undo[self._name] = record = self.new_record
        if self._is_complete:
            return part
        path, content = backups.recorded_path(entry.path, record["backup"]), self.found.file.content
        if path and path != self.backup.path and content is not None:  # also one that a killed run never made
            part.backups.append(backups.back_up(entry.path, path, content))
            part.notes += self._backup_notes
        part.steps.append(self._edit(f"add the {entry.name} to {entry.path}", self._added, entry.how_to_add))
        return part

    def remove(self) -> Part:
        entry, found, part = self.entry, self.found, self._tidy_up()
        if self._record.get("displaced"):  # once they are back, they are the developer's to delete
            part.undo_afterwards[self._name] = {**self._record, "displaced": []}
        if not self.holds_entry(found):
            return part
        if isinstance(found.parsed, MalformedError):
            part.steps.append(backups.keep_rejected(entry.path, found.file.content or b"", self._context.now))
            part.steps.append(self._edit(f"restore {entry.path} from its backup", self._restored, entry.how_to_remove))
            part.notes.append(f"{found.flaw}. It is kept as {entry.path.name}.rejected.*, and the original is back.")
        elif found.flaw:
            raise DkgError(f"{found.flaw}, and run again.")
        else:
            summary = f"remove the {entry.name} from {entry.path}"
            part.steps.append(self._edit(summary, self._removed, entry.how_to_remove))
        part.restores.append("backup-file" if found.flaw else "surgical")
        if part.undo_afterwards:
            part.steps[-1] = replace(part.steps[-1], actions=[*part.steps[-1].actions, self.confirm_removal])
        return part

    def confirm_removal(self) -> None:
        if self.holds_entry(self._read()):
            raise StalePlanError

    def checks(self, _exam: Examination) -> Iterator[Check]:
        entry, rerun = self.entry, self._context.installed.layout.rerun
        if self.found.flaw:
            yield Check.of(
                "settings", [Fault(f"{self.found.flaw}.", f"Mend {entry.path}. {rerun}")], "", means="drifted"
            )
        elif self._is_wanted:
            faults = (Fault(detail, rerun) for detail in entry.drift(self.found.value))
            yield Check.of("entry", faults, f"{entry.path} has our {entry.name}, once.", means="drifted")
        else:
            yield from self.leftovers()

    def leftovers(self) -> Iterator[Check]:
        """A backup, or a running agent that saves old settings, brings the entry of a removed adapter back."""
        if self.holds_entry(self.found):
            fault = Fault(f"{self.entry.path} still holds our {self.entry.name}.", self._context.installed.layout.rerun)
            yield Check.of("entry", [fault], "", means="drifted")

    def holds_entry(self, version: _Version) -> bool:
        if version.flaw:
            return self.entry.mark in version.text
        is_there = bool(self.entry.places(version.value)) and not self._is_foreign(version)
        return is_there or bool(self.entry.owed(version.value, self._record))

    @cached_property
    def new_record(self) -> Json:
        """The first backup wins. The rest describes the file as it last was without our entry."""
        entry, found, old = self.entry, self.found, self._record
        if self._is_complete:
            return old or {"fileExisted": True, "backup": self.backup.path and self.backup.path.name}
        earlier = old if entry.places(found.value) else {}
        backup = backups.recorded_path(entry.path, old.get("backup"))
        if backup is None and entry.is_backed_up and found.file.content is not None and not earlier:
            backup = backups.new_path(entry.path, self._context.now)
        record: Json = {
            "fileExisted": bool(earlier.get("fileExisted", found.file.content is not None)),
            "backup": backup and backup.name,
            "displaced": list(dict.fromkeys([*entry.owed({}, old), *entry.displaced(found.value)])),
        }
        if not earlier or "overwritten" in earlier:
            with self._as_refusal():
                overwritten = as_object(earlier["overwritten"]) if earlier else None
                record["overwritten"] = entry.overwritten(found.text, overwritten)
        return record

    @property
    def _is_complete(self) -> bool:
        return not (self.entry.changes(self.found.value) or self.entry.surplus(self.found.value))

    def _is_foreign(self, version: _Version) -> bool:
        return not self._is_claimed and self.entry.is_taken(version.value)

    def _read(self) -> _Version:
        """Without the agent's lock, since taking that is a write.

        An agent that has a lock saves in place, so an empty or broken file is believed only once two reads agree.
        """
        seen, lock = _Version(self.entry, UserFile.observe(self.entry.path)), self.entry.lock

        def has_settled() -> bool:
            nonlocal seen
            if not lock or seen.file.content is None or (seen.text.strip() and not seen.flaw):
                return True
            is_busy, again = lock.is_held(), UserFile.observe(self.entry.path)
            if again == seen.file:
                return not is_busy
            seen = _Version(self.entry, again)
            return False

        if lock and not comes_true(has_settled, PATIENCE_SECONDS):
            raise DkgError(lock.still_held)
        return seen

    def _tidy_up(self) -> Part:
        lock = self.entry.lock
        return Part(
            first=[Step("remove the lock of a killed run", [lock.clear])] if lock and self._has_leftover_lock else []
        )

    def _edit(self, summary: str, edit: Callable[[_Version], bytes | None], by_hand: str) -> Step:
        def of_file(file: UserFile) -> bytes | None:
            with self._as_refusal():
                return edit(self.found if file == self.found.file else _Version(self.entry, file))

        def shown(content: bytes) -> Json:
            is_as_found = content == self.found.file.content
            return self.entry.shown((self.found if is_as_found else self._version_of(content)).value)

        if self.entry.lock and self.is_lock_jammed:
            raise DkgError(" ".join(self.entry.lock.jam))
        return self.found.file.edit_step(summary, of_file, shown=shown, by_hand=by_hand, lock=self.entry.lock)

    def _version_of(self, content: bytes) -> _Version:
        return _Version(self.entry, self.found.file._replace(content=content))

    def _added(self, version: _Version) -> bytes:
        self._refuse_to_add(version)
        if self.entry.displaced(version.value) != self.entry.displaced(self.found.value):  # one is not on record
            raise StalePlanError
        content = encode(self.entry.added(version.text, version.value))
        refuse_oversize(self.entry.path, content)
        return content

    def _removed(self, version: _Version) -> bytes | None:
        if version.flaw or not self.holds_entry(version):  # since the plan was made
            raise StalePlanError
        text = self.entry.removed(
            version.text, version.value, self._record, self._original.text if self._original else None
        )
        return self._nothing(version) if not text and self._record.get("fileExisted") is False else encode(text)

    def _restored(self, version: _Version) -> bytes | None:
        if version.file != self.found.file:  # these are not the bytes that were kept as rejected
            raise StalePlanError
        if original := self._original:
            return self._removed(original) if self.holds_entry(original) else original.file.content
        if self.entry.is_backed_up and self._record.get("fileExisted") is False:
            return self._nothing(version)
        raise DkgError(f"{version.flaw}, and run again. It holds our {self.entry.name}, and has no backup.")

    @cached_property
    def _original(self) -> _Version | None:
        version = None if self.backup.content is None else self._version_of(self.backup.content)
        return None if version is None or version.flaw else version

    def _nothing(self, version: _Version) -> bytes | None:
        """A file that we created goes, unless the developer has since moved it into their dotfiles."""
        return self.entry.empty if version.file.is_link else None

    def _refuse_to_add(self, version: _Version) -> None:
        if version.flaw:
            raise DkgError(f"{version.flaw}, and run again.")
        if self._is_foreign(version):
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
