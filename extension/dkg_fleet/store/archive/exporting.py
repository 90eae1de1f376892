"""Export: facts, removals and turns, as JSON Lines. The same memory always gives the same bytes."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from ... import access_log
from ...shared import disk, queue_files, rdf
from ...shared.errors import DkgError
from ...shared.text import Json
from .. import canary
from ..erased import between_erases
from ..facts import REMOVED
from . import records
from .contents import Contents, fact_in
from .memories import Memory
from .report import Report


class WouldReplaceError(DkgError):
    """The file is an earlier export, which may hold what the node has lost since."""


def export(memory: Memory, path: Path, by: str, *, force: bool, check_mode: bool) -> Report:
    path = Path(os.path.realpath(path))
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or records.is_export(path))):
        raise DkgError(f"{path} exists and is not an export, so it was left alone. Name another file.")
    with _exporting(memory, check_mode=check_mode) as (table, report):
        is_taken = path.exists() and path.stat().st_size > 0
        if is_taken and _digest(_body(table)) == _digest(_body_in(path)):
            return report
        if is_taken and not any(_body(table)):
            report.warnings.append(f"Memory is empty, so the earlier export {path} was kept.")
            return report
        if is_taken and (loss := _loss(memory)):
            raise DkgError(f"{path} is an earlier export, and was kept. {loss} Or name another file.")
        if is_taken and not force:
            raise WouldReplaceError(f"{path} is an earlier export that differs.")
        report.steps.append(f"write {path}")
        if not check_mode:
            access_log.record(memory.account, by, "export", f"{report.amount} to {path}")
            path.parent.mkdir(disk.PRIVATE_FOLDER, parents=True, exist_ok=True)
            disk.write(path, _lines(table))
    return report


def export_to_pipe(memory: Memory, pipe: BinaryIO, by: str) -> Report:
    with _exporting(memory, check_mode=False) as (table, report):
        access_log.record(memory.account, by, "export", f"{report.amount} to a pipe")
        pipe.writelines(_lines(table))
        pipe.flush()
    return report


@contextmanager
def _exporting(memory: Memory, *, check_mode: bool) -> Iterator[tuple[sqlite3.Connection, Report]]:
    """A nameless table sorts the lines, so that they need not fit in memory."""
    if not check_mode:
        memory.deliver()
    report = Report()
    with closing(sqlite3.connect("")) as table:
        table.execute("CREATE TABLE lines (position, line)")
        with between_erases(memory.account), Contents.read(memory) as contents:
            for record in _records(contents):
                report.counts[f"{record['type']}s"] += 1
                table.execute("INSERT INTO lines VALUES (?, ?)", (record.get("date", ""), _line(record)))
            _add_warnings(memory, report)
        yield table, report


def _loss(memory: Memory) -> str:
    return " ".join(canary.loss(memory.account, memory.node) or ()) if memory.has_node else ""


def _add_warnings(memory: Memory, report: Report) -> None:
    report.counts["queued"] = waiting = sum(len(queue_files.waiting(folder)) for folder in memory.queues)
    if waiting:
        report.warnings.append(f"{waiting} write(s) still wait for the node, and are not in the export.")
    if loss := _loss(memory):
        report.warnings.append(loss)


def _records(contents: Contents) -> Iterator[Json]:
    for asset in contents.fact_assets:
        for quad in contents.snapshots[asset].quads():
            place = {"graph": asset.graph, "asset": asset.name, "subject": quad[0]}
            if fact := fact_in(quad):
                yield {"type": "fact", **place, "target": fact.target, "text": fact.text}
            elif quad[1] == REMOVED:
                yield {"type": "removal", **place, "text": rdf.text_of(quad[2])}
            else:
                yield {"type": "triple", **place, "predicate": quad[1], "object": quad[2]}
    yield from (turn.record for turn in contents.turns())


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
