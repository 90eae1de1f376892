"""history.json: the families that need not be read again. It only saves time; the node says what is stored."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from ...._runtime import disk
from ...._runtime.ownership import FORMAT_VERSION, MARK, refuse_newer_format
from ...._runtime.text import as_object
from ..machine import PrimeAdapterFiles


class Ledger:
    def __init__(self, installed: PrimeAdapterFiles) -> None:
        self._path = installed.layout.state_dir / "history.json"
        # Without the adapter, nothing would ever remove the file.
        self._has_a_place = installed.tree.has_folder(installed.layout.state_dir)
        stored = disk.load_object(installed.tree.content(self._path)) or {}
        refuse_newer_format(self._path, stored)
        self._before = as_object(stored.get("families")) if stored.get("formatVersion") == FORMAT_VERSION else {}
        self._families: dict[str, Any] = dict(self._before)

    def turns_if_unchanged(self, founder: str, stamp: str, counts: Mapping[str, int]) -> int | None:
        """The family's number of turns, if its files and the node's sessions that hold them are as they were."""
        line = as_object(self._families.get(founder))
        turns, held = line.get("turns"), as_object(line.get("held"))
        is_unchanged = line.get("stamp") == stamp and all(counts.get(session) == held[session] for session in held)
        return turns if is_unchanged and isinstance(turns, int) and (held or not turns) else None

    def record(self, founder: str, stamp: str, turns: int, held: Mapping[str, int]) -> None:
        self._families[founder] = {"stamp": stamp, "turns": turns, "held": dict(sorted(held.items()))}

    def keep_only(self, founders: Iterable[str]) -> None:
        self._families = {founder: self._families[founder] for founder in founders if founder in self._families}

    def save(self) -> None:
        if self._has_a_place and self._families != self._before:
            with suppress(OSError):  # the turns are stored; a full disk only makes the next run slower
                disk.write(self._path, disk.dump_json({**MARK, "families": self._families}))
