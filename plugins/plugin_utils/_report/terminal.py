"""The report in the terminal: this run's rows, then what they come to. Text from a host stays text."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Collection, Iterator

from .document import Report
from .rollout import VERDICTS
from .rows import ROW_STATUSES, Row, agent_of, user_of
from .triage import CONDITIONS, causes_in, host_conditions, problems_of

_WIDTH = 100
_MOST_ROWS, _MOST_CAUSES, _MOST_NAMES = 60, 12, 8
_LABELS = {"attention": "to attend to", "offline": "offline", "working": "working", "removed": "removed"}


def text(report: Report, *, is_rollout: bool) -> str:
    rows = [row for row in report["rows"] if row["in_this_run"]]
    lines = [*_table(rows), *_causes(rows), "", *_counts(report, rows)]
    if is_rollout:
        lists = report["rollout"]
        lines += (f"{label}: {_names(lists[verdict])}" for verdict, label in VERDICTS.items() if lists[verdict])
    return "\n".join("".join(char if char.isprintable() else " " for char in line) for line in lines)


def _table(rows: list[Row]) -> Iterator[str]:
    cells = [("HOST", "USER", "AGENT", "STATUS", "PROBLEM")]
    cells += [
        (row["host"], user_of(row) or "-", agent_of(row), row["status"], _problem(row)) for row in rows[:_MOST_ROWS]
    ]
    widths = [max(map(len, column)) for column in zip(*cells)]
    yield from ("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)
    if len(rows) > _MOST_ROWS:
        yield f"... and {len(rows) - _MOST_ROWS} more rows, none of them worse."


def _problem(row: Row) -> str:
    problems = problems_of(row)
    line = ", ".join(problem.name for problem in problems) + f": {problems[0].detail}" if problems else ""
    return line if len(line) <= _WIDTH else line[: _WIDTH - 3] + "..."


def _causes(rows: list[Row]) -> Iterator[str]:
    causes = causes_in(rows)
    for cause in causes[:_MOST_CAUSES]:
        detail, fix = cause.example
        yield ""
        yield f"{cause.name}{' (advice)' * (cause.kind == 'advice')}, on {_hosts(cause.hosts)}: {_names(cause.hosts)}"
        for paragraph in (detail, f"Fix: {fix}"):
            yield from textwrap.wrap(
                paragraph, _WIDTH, initial_indent="  ", subsequent_indent="  ", max_lines=4, break_on_hyphens=False
            )
    if len(causes) > _MOST_CAUSES:
        yield from ("", f"... and {len(causes) - _MOST_CAUSES} more causes.")


def _counts(report: Report, rows: list[Row]) -> Iterator[str]:
    hosts, statuses = host_conditions(rows), Counter(row["status"] for row in rows)
    conditions = Counter(hosts.values())
    yield f"{_hosts(hosts)}: " + ", ".join(f"{conditions[one]} {_LABELS[one]}" for one in CONDITIONS if conditions[one])
    yield "Rows: " + ", ".join(f"{statuses[status]} {status}" for status in ROW_STATUSES if statuses[status])
    if others := sum(report["hosts"].values()) - len(hosts):
        yield f"The report also keeps what was last known of {others} more."


def _hosts(hosts: Collection[str]) -> str:
    return f"{len(hosts)} host{'s' * (len(hosts) != 1)}"


def _names(hosts: Collection[str]) -> str:
    more = f" and {len(hosts) - _MOST_NAMES} more" if len(hosts) > _MOST_NAMES else ""
    return ", ".join(list(hosts)[:_MOST_NAMES]) + more
