"""The report.json files that `ansible-pull` hosts wrote about themselves, which dkg_report_merge names."""

from __future__ import annotations

import glob
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime, timezone
from pathlib import Path

from ...module_utils._shared import clock, disk
from ...module_utils._shared.errors import DkgError
from . import history, schema
from .rows import Row

LOCAL_NAMES = ("localhost", "127.0.0.1")


def pulled_rows(
    patterns: Sequence[str], inventory: Collection[str], warn: Callable[[str], None]
) -> Iterator[tuple[str, list[Row]]]:
    """A file that cannot be used is warned of and left out: one laptop must not cost the fleet its report."""
    for pattern in patterns:
        paths = _files(pattern)
        if not paths:
            warn(f"dkg_report_merge names {pattern}, where there is no report.")
        for path in paths:
            try:
                yield _read(path, inventory)
            except DkgError as error:
                warn(f"{path} was not merged. {error}")


def _files(pattern: str) -> list[Path]:
    found = [Path(pattern)] if Path(pattern).exists() else map(Path, sorted(glob.glob(pattern)))
    return [file for path in found for file in (sorted(path.rglob("*.json")) if path.is_dir() else [path])]


def _read(path: Path, inventory: Collection[str]) -> tuple[str, list[Row]]:
    report = disk.load_object(disk.read(path)) or {}
    try:
        if not schema.is_valid(report):
            raise history.DamagedReportError
        rows = history.rows_in(report)
    except history.DamagedReportError:
        raise DkgError("It is not a whole report.json.") from None
    if len({row["host"] for row in rows}) != 1 or not all(row["seen_at"] for row in rows):
        raise DkgError("It has to be what one host wrote about itself.")
    machine = report.get("machine", "")
    names = [rows[0]["host"], path.stem, path.parent.name, machine, machine.partition(".")[0]]
    host = next((name for name in names if name in inventory and name not in LOCAL_NAMES), None)
    if host is None:
        raise DkgError("It names no host of the inventory. Call the file HOST.json.")
    # A laptop's clock may be ahead, and its result would then outlast every later one.
    latest = min(history.seen_at(rows), path.stat().st_mtime, clock.now().timestamp())
    stamp = clock.iso_stamp(datetime.fromtimestamp(latest, timezone.utc))
    return host, [{**row, "host": host, "source": "pull", "seen_at": stamp} for row in rows]
