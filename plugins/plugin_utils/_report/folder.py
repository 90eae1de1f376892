"""The report's folder on the controller, which also is its memory."""

from __future__ import annotations

import fcntl
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ...module_utils._shared import disk
from ...module_utils._shared.errors import DkgError
from . import history, junit, page, prometheus
from .document import Report


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """Two runs, each with its own --limit, must not drop each other's rows."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            with suppress(OSError):  # NFS cannot lock a folder
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
    except OSError as error:
        raise DkgError(f"Cannot write the report in {folder}: {error.strerror}. Set dkg_report_dir.") from None


def earlier_report(folder: Path, warn: Callable[[str], None], *, is_dry_run: bool) -> history.Earlier:
    path, aside = folder / "report.json", folder / "report.json.damaged"
    try:
        return history.read_report(path)
    except history.DamagedReportError:
        if not is_dry_run:
            disk.rename(path, aside)
        warn(f"{path} is damaged, so only this run's hosts are known. A real run keeps it as {aside.name}.")
        return history.Earlier()


def write(folder: Path, report: Report, inventories: Sequence[str]) -> None:
    _replace(folder / "report.json", _json(report))
    _replace(folder / "report.html", page.text(report, inventories).encode(errors="replace"))
    _replace(folder / "report.prom", prometheus.text(report).encode(errors="replace"))
    _replace(folder / "report.xml", junit.text(report).encode())


def _json(report: Report) -> bytes:
    """A row to a line, for grep. Indenting thousands of rows takes several times their size in memory."""
    head = json.dumps({key: value for key, value in report.items() if key != "rows"}, indent=2).removesuffix("\n}")
    rows = b",".join(f"\n    {json.dumps(row)}".encode() for row in report["rows"])
    return b'%s,\n  "rows": [%s\n  ]\n}\n' % (head.encode(), rows)


def _replace(path: Path, content: bytes) -> None:
    """A file starts out private. One that was opened to a collector or a web server stays open."""
    disk.write(path, content, like=path if path.exists() else None)
