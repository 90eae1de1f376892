"""Export: facts and turns, as JSON Lines. The same memory always gives the same bytes."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ... import access_log
from ...memory import Memory
from ...shared import disk
from ...shared.errors import DkgError
from ...shared.text import Json
from ...sync.backlog import caveats_of
from ...sync.passes import gathered
from ..entries import OWN_KINDS
from ..scope import EraseScope
from ..tables import Tables
from ..tombstones import Tombstones
from . import records
from .report import Report


class WouldReplaceError(DkgError):
    """The file is an earlier export, that differs."""


def export(memory: Memory, path: Path, by: str, *, force: bool, check_mode: bool) -> Report:
    path = Path(os.path.realpath(path))
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or records.is_export(path))):
        raise DkgError(f"{path} exists and is not an export, so it was left alone. Name another file.")
    with gathered(memory, check_mode=check_mode) as whole, _exporting(whole) as (table, report):
        is_taken = path.exists() and path.stat().st_size > 0
        if is_taken and _digest(_body(table)) == _digest(_body_in(path)):
            return report
        if is_taken and not any(_body(table)):
            report.warnings.append(f"Memory is empty, so the earlier export {path} was kept.")
            return report
        if is_taken and (lacking := whole.store.read(partial(_count_lacking, whole, path))):
            raise DkgError(
                f"{path} is an earlier export with {lacking} turn(s) or fact(s) that memory lacks, and that nobody has "
                "erased. It was kept. Import it first, or name another file."
            )
        if is_taken and not force:
            raise WouldReplaceError(f"{path} is an earlier export that differs.")
        report.steps.append(f"write {path}")
        if not check_mode:
            access_log.record(memory.account, by, "export", f"{report.amount} to {path}")
            path.parent.mkdir(disk.PRIVATE_FOLDER, parents=True, exist_ok=True)
            disk.write(path, _lines(table))
    return report


def export_to_pipe(memory: Memory, pipe: BinaryIO, by: str) -> Report:
    with gathered(memory, check_mode=False) as whole, _exporting(whole) as (table, report):
        access_log.record(memory.account, by, "export", f"{report.amount} to a pipe")
        pipe.writelines(_lines(table))
        pipe.flush()
    return report


@contextmanager
def _exporting(memory: Memory) -> Iterator[tuple[sqlite3.Connection, Report]]:
    """A nameless table sorts the lines, so that they need not fit in memory."""

    def fill(tables: Tables) -> Report:
        report = Report(warnings=caveats_of(memory, tables))
        table.execute("DELETE FROM lines")
        for entry in filter(memory.selector(tables), tables.where("kind IN (?, ?, ?)", *OWN_KINDS)):
            report.counts[f"{entry.kind}s"] += 1
            record = records.record_of(entry)
            table.execute("INSERT INTO lines VALUES (?, ?)", (record.get("date", ""), _line(record)))
        return report

    with closing(sqlite3.connect("")) as table:
        table.execute("CREATE TABLE lines (position, line)")
        yield table, memory.store.read(fill)


def _count_lacking(memory: Memory, path: Path, tables: Tables) -> int:
    """What could be read of a damaged export counts."""
    tombstones, lacking = Tombstones(tables), 0
    erases = [*filter(None, [memory.retention]), EraseScope("expired", tombstones.cutoffs)]
    with suppress(DkgError):
        for entry in (records.entry_of(one) for one in records.read(path) if one["type"] in ("turn", "fact")):
            is_gone = tombstones.fate_of(entry) or any(scope.takes(entry) for scope in erases)
            lacking += not (is_gone or tables.get(entry.place, entry.id))
    return lacking


def _line(record: Json) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode() + b"\n"


def _lines(table: sqlite3.Connection) -> Iterator[bytes]:
    yield _line(records.HEADER)
    yield from _body(table)
    yield _line(records.END)


def _body(table: sqlite3.Connection) -> Iterator[bytes]:
    return (line for (line,) in table.execute("SELECT line FROM lines ORDER BY position, line"))


def _body_in(path: Path) -> Iterator[bytes]:
    """One that cannot be imported equals no memory."""
    try:
        yield from map(_line, records.read(path))
    except DkgError:
        yield b"damaged"


def _digest(chunks: Iterator[bytes]) -> bytes:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()
