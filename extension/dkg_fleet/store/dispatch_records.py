"""The results that Mode B keeps, so that a repeated task does not run twice: schemas/hermes-dispatch.schema.json."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from ..capture.known_secrets import known_secrets
from ..settings import Settings
from ..shared import disk
from ..shared.config import DAY_SECONDS
from ..shared.ownership import FORMAT_VERSION
from ..shared.text import Json, as_object

FOLDER_NAME = "mode-b"

_KEPT_SECONDS = 7 * DAY_SECONDS
_TEXTS = ("output", "error")


class DispatchRecords:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = settings.state_path.with_name(FOLDER_NAME)

    def paths(self) -> list[Path]:
        """None behind a link, which is never followed."""
        return [] if self.folder.is_symlink() else [self.folder / name for name in disk.names_in(self.folder)]

    def write(self, path: Path, prompt_digest: str, result: Json | None) -> None:
        disk.write_object(path, self._masked({"promptDigest": prompt_digest, "result": result}))

    def mask(self, text: str) -> str:
        from ..capture.masking import masked  # slow to import, and a setup seldom needs it

        return masked(text, known_secrets(self._settings))

    def expire(self) -> None:
        for path in filter(self._is_expired, self.paths()):
            disk.remove(path)

    def needs_sweep(self) -> bool:
        return any(self._is_expired(path) or _is_in_clear(disk.read_object(path)) for path in self.paths())

    def sweep(self) -> None:
        """Delete what has expired, and mask what an earlier release wrote. A record's age is its file's."""
        self.expire()
        for path in self.paths():
            if _is_in_clear(record := disk.read_object(path)):
                with suppress(FileNotFoundError), disk.staged(path, disk.dump_json(self._masked(record))) as staged:
                    written = path.stat().st_mtime
                    os.utime(staged, (written, written))
                    disk.rename(staged, path)

    def _is_expired(self, path: Path) -> bool:
        with suppress(FileNotFoundError):
            return path.lstat().st_mtime < max(time.time() - _KEPT_SECONDS, self._settings.expiry)
        return False

    def _masked(self, record: Json) -> Json:
        result = as_object(record["result"])
        texts = {key: self.mask(str(result[key])) for key in _TEXTS if key in result}
        return {"formatVersion": FORMAT_VERSION, **record, "masked": True, "result": {**result, **texts} or None}


def _is_in_clear(record: Json) -> bool:
    return record.get("formatVersion") == FORMAT_VERSION and bool(record.get("result")) and not record.get("masked")
