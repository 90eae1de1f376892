"""The report in Prometheus' text format, for node_exporter's textfile collector or a Pushgateway."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...module_utils._shared.clock import unix_seconds
from ...module_utils._shared.usage import USES
from .document import Report
from .rollout import VERDICTS
from .rows import Row

Sample = tuple[Mapping[str, object], object]

_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def text(report: Report) -> str:
    rows, rollout = report["rows"], report.get("rollout")
    lines = [
        *_gauge("report_timestamp_seconds", "When the report was made.", [({}, unix_seconds(report["generated_at"]))]),
        *_gauge("hosts", "Hosts by condition.", (({"condition": name}, n) for name, n in report["hosts"].items())),
        *_gauge(
            "install_status",
            "1 for the status that an install has.",
            ((_labels(row, status=row["status"]), 1) for row in rows),
        ),
        *_gauge(
            "install_flag",
            "1 for each flag that an install has.",
            ((_labels(row, flag=flag), 1) for row in rows for flag in row["flags"]),
        ),
        *_gauge(
            "install_check_failed",
            "1 for each check that fails.",
            ((_labels(row, check=check["name"]), 1) for row in rows for check in row["checks"] if not check["ok"]),
        ),
        *_gauge("install_info", "The versions that an install was last seen with.", map(_versions, rows)),
        *_gauge(
            "install_last_seen_timestamp_seconds",
            "When an install was last examined.",
            ((_labels(row), unix_seconds(row["seen_at"])) for row in rows if row["seen_at"]),
        ),
    ]
    lines += _use(next(reversed(report["use"].values())) or {})
    if rollout:
        verdicts = (({"verdict": verdict}, len(rollout[verdict])) for verdict in VERDICTS)
        lines += _gauge("rollout_hosts", "Hosts by how they fared in the rollout.", verdicts)
        lines += _gauge("rollout_halted", "1 if the rollout stopped at its budget.", [({}, int(rollout["halted"]))])
    return "".join(f"{line}\n" for line in lines)


def _use(week: Mapping[str, Any]) -> Iterator[str]:
    accounts: list[Sample] = [({}, week["accounts"])] if week else []
    yield from _gauge("use_accounts", "Accounts whose agents were given memory this week.", accounts)
    by_agent = (({"agent": agent}, count) for agent, count in week.get("agents", {}).items())
    yield from _gauge("use_agent_accounts", "The same, by agent.", by_agent)
    served = (({"kind": use}, week[use]) for use in USES.values() if week.get(use))
    yield from _gauge("use_served", "Recalls, digests and fixes that were served this week.", served)


def _labels(row: Row, **more: object) -> dict[str, object]:
    return {**{key: row[key] for key in ("host", "user", "agent", "profile")}, **more}


def _versions(row: Row) -> Sample:
    return _labels(row, **{f"{part}_version": row["versions"][part] for part in ("collection", "agent", "node")}), 1


def _gauge(name: str, meaning: str, samples: Iterable[Sample]) -> Iterator[str]:
    yield f"# HELP dkg_fleet_{name} {meaning}"
    yield f"# TYPE dkg_fleet_{name} gauge"
    # A collector refuses the whole file for one series that is there twice, as for an account that is listed twice.
    series = {
        ",".join(f'{key}="{str(text).translate(_ESCAPES)}"' for key, text in labels.items() if text): value
        for labels, value in samples
    }
    for labels, value in series.items():
        yield f"dkg_fleet_{name}{{{labels}}} {value}" if labels else f"dkg_fleet_{name} {value}"
