"""Hermes' own memory files, which a model may just as well write to. Their entries are facts of ours too."""

from __future__ import annotations

import logging
import re
import time
from pathlib import Path

from ..capture.remember import make_edit, permitted_edit
from ..choices import Choices
from ..settings import Settings
from ..shared import disk
from ..shared.errors import GuardError
from ..shared.text import Json, as_text
from ..store.edits import BadEditError, Edit

_FILES = {"memory": "MEMORY.md", "user": "USER.md"}
_DELIMITER = "\n§\n"

_log = logging.getLogger(__name__)


class Mirror:
    """For one turn. Hermes reports an edit after it is made, by a part of the old entry, so we keep the entries."""

    def __init__(self, home: Path) -> None:
        self._home, self._since = home, time.time()
        self._entries = {target: _entries_in(_path(home, target)) for target in _FILES}

    def copy(self, settings: Settings, action: str, target: str, content: str, metadata: Json) -> None:
        old = "" if action == "add" else self._take_entry(target, metadata)
        new = "" if action == "remove" else content.strip()
        self._entries.setdefault(target, []).append(new)
        edit = {"action": "replace" if old else "add", "target": target, "content": new, "old_text": old, "exact": True}
        may_add = new and not Choices.read(settings.account).forbid(self._since, time.time())
        if not (may_add and _make(settings, edit)) and old:
            _make(settings, {"action": "remove", "target": target, "content": old, "exact": True})

    def _take_entry(self, target: str, metadata: Json) -> str:
        """Empty if it is not known which one was meant."""
        entries, part = self._entries.get(target, []), as_text(metadata.get("old_text")).strip()
        fitting = {entry for entry in entries if part and part in entry}
        if len(fitting) > 1:  # another session has changed the file since
            fitting -= set(_entries_in(_path(self._home, target)))
        entry = as_text(metadata.get("previous_content")) or (fitting.pop() if len(fitting) == 1 else "")
        self._entries[target] = [other for other in entries if other != entry]
        return entry


def where_it_stays(home: Path, edit: Edit) -> Json:
    """What to add to the reply to an edit whose old fact Hermes also keeps."""
    paths = (_path(home, target) for target in _FILES if edit.target in (None, target))
    if places := [str(path) for path in paths if edit.displaced_among(_entries_in(path))]:
        return {
            "still_in": f"Hermes keeps its own copy in {' and '.join(places)}, which every new session reads. "
            "Remove it there with the `memory` tool, or tell the user that it stays."
        }
    return {}


def _make(settings: Settings, arguments: Json) -> bool:
    try:
        make_edit(settings, permitted_edit(settings, arguments))
        return True
    except GuardError as refusal:
        _log.info("An entry of Hermes' memory stays out of DKG memory. %s", refusal)
    except BadEditError as error:
        _log.warning("An entry of Hermes' memory cannot be kept in DKG memory. %s", error)
    return False


def _path(home: Path, target: str) -> Path:
    return home / "memories" / _FILES[target]


def _entries_in(path: Path) -> list[str]:
    return [entry.strip() for entry in re.sub("\r\n?", "\n", disk.read_text(path)).split(_DELIMITER)]
