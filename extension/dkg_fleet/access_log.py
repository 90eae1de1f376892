"""The developer's log of who exported, imported, erased or read what: schemas/access-log.schema.json."""

from __future__ import annotations

import json
import os
from pathlib import Path

from .shared import clock, disk
from .shared.ownership import FORMAT_VERSION
from .shared.paths import AccountPaths
from .shared.text import Json

DEVELOPER, OPERATOR = "developer", "operator"


def path_of(account: AccountPaths) -> Path:
    return account.config / "log.jsonl"


def record(account: AccountPaths, by: str, action: str, detail: str) -> None:
    """Call this first, so that nothing happens that could not be logged. `detail` holds no stored text."""
    entry = {"formatVersion": FORMAT_VERSION, "date": clock.iso_stamp(clock.now()), "by": by, "action": action}
    account.config.mkdir(disk.PRIVATE_FOLDER, parents=True, exist_ok=True)
    with open(os.open(path_of(account), os.O_RDWR | os.O_APPEND | os.O_CREAT, disk.PRIVATE_FILE), "r+b") as log:
        size = log.seek(0, os.SEEK_END)
        was_cut = size and os.pread(log.fileno(), 1, size - 1) != b"\n"
        log.write(b"\n" * was_cut + json.dumps({**entry, "detail": detail}).encode() + b"\n")
        log.flush()
        os.fsync(log.fileno())


def entries(account: AccountPaths) -> list[Json]:
    """Oldest first."""
    lines = (disk.read(path_of(account), 64 * disk.MIB) or b"").splitlines()
    return [entry for entry in map(disk.load_object, lines) if entry]
