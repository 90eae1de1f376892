"""The report for people: a table for the terminal, and a page. Text from a host stays text in both."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import jinja2

from .._payload import COLLECTION_ROOT
from .rollout import VERDICTS
from .rows import Row

_PROBLEM_WIDTH = 100


def table(report: Mapping[str, Any]) -> str:
    cells = [("HOST", "USER", "AGENT", "STATUS", "PROBLEM")]
    cells += [(row["host"], row["user"] or "-", _agent(row), _status(row), _problem(row)) for row in report["rows"]]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]
    lines += ["", ", ".join(f"{count} {status}" for status, count in report["totals"].items() if count)]
    if rollout := report.get("rollout"):
        lines += [f"{label}: {', '.join(rollout[verdict])}" for verdict, label in VERDICTS.items() if rollout[verdict]]
    return "\n".join("".join(char if char.isprintable() else " " for char in line) for line in lines)


def page(report: Mapping[str, Any]) -> str:
    template = (COLLECTION_ROOT / "playbooks" / "templates" / "report.html.j2").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(template).render(report, verdicts=VERDICTS, agent_of=_agent, failures_of=_failures)


def _agent(row: Row) -> str:
    return "/".join(filter(None, (row["agent"], row["profile"])))


def _status(row: Row) -> str:
    return " ".join([row["status"], *(f"({flag})" for flag in row["flags"])])


def _failures(row: Row) -> list[dict[str, Any]]:
    return [check for check in row["checks"] if not check["ok"]]


def _problem(row: Row) -> str:
    failures = _failures(row)
    text = ", ".join(check["name"] for check in failures) + f": {failures[0]['detail']}" if failures else ""
    return text if len(text) <= _PROBLEM_WIDTH else text[: _PROBLEM_WIDTH - 3] + "..."
