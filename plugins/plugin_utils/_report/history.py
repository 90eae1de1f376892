"""What is known of hosts that this run did not see: rows of the last report, and those that hosts sent in."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils._setup.flags import NO_VERSIONS, outdated_reason
from ...module_utils._shared import clock, disk
from ...module_utils._shared.ownership import refuse_newer_format
from ...module_utils._shared.text import Json
from . import schema
from .rows import ROW_STATUSES, Row, is_offline, set_flag

DAY = 24 * 3600

_SIZE_LIMIT = 512 * disk.MIB
_OF_ONE_RUN = ("rollout", "gate")
_REMEMBERED = ("user", "profile", "versions", "policy", "flags", "flag_reasons", "unlisted", "seen_at", "source")


class DamagedReportError(Exception):
    pass


class Earlier(NamedTuple):
    rows: Sequence[Row] = ()
    rollout: Json | None = None
    rollout_at: str = ""
    use: Json | None = None


def read_report(path: Path) -> Earlier:
    content = disk.read(path, _SIZE_LIMIT)
    if content is None:
        return Earlier()
    try:
        report = dict(json.loads(content, object_hook=_sharing_checks()))
    except (TypeError, ValueError, RecursionError):
        raise DamagedReportError from None
    refuse_newer_format(path, report)
    rows = rows_in(report)
    if not schema.is_valid({**report, "rows": []}):  # the rows would take 5 ms each
        raise DamagedReportError
    return Earlier(rows, report.get("rollout"), report.get("rollout_at", report["generated_at"]), report.get("use"))


def rows_in(report: Mapping[str, Any]) -> list[Row]:
    """As rows that this run did not see. Those of 1.0.0 get the keys that they lack."""
    try:
        return [_earlier(row, report["generated_at"]) for row in report["rows"]]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise DamagedReportError from None


def seen_at(rows: list[Row]) -> float:
    return max((_seconds(row["seen_at"]) for row in rows if row["seen_at"]), default=0)


def updated(found: list[Row], earlier: list[Row], now: str) -> list[Row]:
    """One host's rows of this run, with what was last known wherever it did not answer."""
    is_pulled = bool(earlier) and all(row["source"] == "pull" for row in earlier) and not is_offline(earlier)
    # A laptop that roams never answers the controller, and a result that it sent today says more than that.
    if is_offline(found) and is_pulled and _seconds(now) - seen_at(earlier) < DAY:
        verdict = {key: found[0][key] for key in _OF_ONE_RUN if key in found[0]}
        return [{**row, **verdict, "in_this_run": True} for row in earlier]
    rows: list[Row] = []
    for row in found:
        row = {**row, "in_this_run": True, "source": "run", "seen_at": now}
        rows += _offline(row, earlier, now) if row["status"] == "unreachable" else [row]
    # Whether an offline host has an optional agent is known only if it has been seen with that.
    is_known = [not row.pop("optional", False) or bool(row["seen_at"]) for row in rows]
    return list(compress(rows, is_known)) or rows[:1]


def flag_by_age(row: Row, *, now: str, stale_days: float, release: str) -> None:
    """The flags that can change while nobody looks at the host."""
    days = (_seconds(now) - _seconds(row["seen_at"] or row["offline_since"])) / DAY
    set_flag(row, "stale", f"Not seen for over {stale_days:g} days." if days > stale_days else None)
    version = row["versions"]["collection"]
    if version and row["seen_at"] != now and row["wanted_state"] == "present":
        reason = outdated_reason(version, release)
        found = row["flag_reasons"].get("outdated", "")
        # Only a look at the host tells whether its build or its knowledge has caught up.
        still_holds = found if not found.startswith("Release ") else ""
        set_flag(row, "outdated", reason if version != release else still_holds or None)


def _sharing_checks() -> Callable[[dict[str, Any]], dict[str, Any]]:
    """Checks are most of a report, and most are the same on every host."""
    checks: dict[str, dict[str, Any]] = {}
    return lambda value: checks.setdefault(repr(value), value) if "ok" in value else value


def _offline(row: Row, earlier: list[Row], now: str) -> Iterator[Row]:
    """A row that names no account or profile stands for each that was known."""
    same = [
        one
        for one in earlier
        if one["agent"] == row["agent"] and all(row[key] in (None, one[key]) for key in ("user", "profile"))
    ]
    if not same:
        yield {**row, "seen_at": None, "offline_since": now}
    for one in same:
        kept = {key: one[key] for key in (*_REMEMBERED, "offline_since", "last_known") if key in one}
        if one["status"] != "unreachable":
            kept["last_known"] = {"status": one["status"], "checks": [c for c in one["checks"] if not c["ok"]]}
        yield {**row, "offline_since": now, **kept}


def _earlier(stored: Row, generated_at: str) -> Row:
    is_seen = stored["status"] != "unreachable"
    row = {
        "wanted_state": "present",
        "flags": [],
        "flag_reasons": {},
        "policy": {},
        "source": "run",
        **({"seen_at": generated_at} if is_seen else {"seen_at": None, "offline_since": generated_at}),
        **{key: value for key, value in stored.items() if key not in _OF_ONE_RUN},
        "versions": {**NO_VERSIONS, **stored.get("versions", {})},
        "in_this_run": False,
    }
    # Whatever would stop the report later has to show here.
    _seconds(row["seen_at"] or row["offline_since"])
    ROW_STATUSES.index(row["status"])
    texts = [row["host"], row["agent"], row["user"] or "", row["profile"] or "", *row["flags"]]
    texts += [check[key] for check in row["checks"] if not check["ok"] for key in ("name", "detail", "fix")]
    if not all(isinstance(text, str) for text in texts) or {"skipped_checks", "sessions", "elected"} - set(row):
        raise TypeError
    return row


def _seconds(stamp: str) -> float:
    seconds = clock.unix_seconds(stamp)
    if seconds is None or seconds < 0:
        raise ValueError(stamp)
    return seconds
