"""Which rows need attention, in what order, and for which causes."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from .failures import is_refused_login
from .rows import ROW_STATUSES, Row, by_host

CONDITIONS = ["attention", "offline", "working", "removed"]  # a host has the first that any of its rows has
KINDS = ["fault", "flag", "offline", "advice"]

_WELL = ("ready", "idle")
_FLAGS = {
    "noncompliant": ("flag", "Run the dkg.fleet.rollout playbook, or change the inventory."),
    "unlisted": ("flag", "List the account, agent or profile in the inventory, or remove it with the state absent."),
    "outdated": ("flag", "Run the dkg.fleet.rollout playbook."),
    "paused": ("advice", "That is the developer's choice. `dkg-fleet resume` ends it."),
    "stale": ("offline", "Ask the host's owner, or take the host out of the inventory."),
}
_HOME = re.compile(r"(?<![\w/])/(?:home|Users)/[^/\s]+")
# What differs from host to host in one and the same fault: addresses, paths, quotations, names, ids and counts.
_PARTICULAR = re.compile(r"""\S*/\S*|"[^"]*"|(?<=host )\S+|(?<=hostname )\S+|(?<=named )\S+|\S+@\S+|\S*\d\S*""")


class Problem(NamedTuple):
    kind: str
    name: str
    detail: str
    fix: str


@dataclass
class Cause:
    """One problem, wherever it is found."""

    id: str  # the same in every report
    kind: str
    name: str
    wordings: Counter[tuple[str, str]] = field(default_factory=Counter)
    hosts: dict[str, None] = field(default_factory=dict)  # an ordered set
    rows: list[int] = field(default_factory=list)

    @property
    def example(self) -> tuple[str, str]:
        """The commonest detail, and its fix."""
        return self.wordings.most_common(1)[0][0]


def problems_of(row: Row) -> list[Problem]:
    problems = [*_failed_checks(row), *_flags(row), *_missing_agent(row)]
    if "gate" in row and all(problem.kind == "advice" for problem in problems):
        problems.insert(0, Problem("fault", "gate", row["gate"], "Bring the host in line, or relax the gate."))
    return sorted(problems, key=lambda problem: KINDS.index(problem.kind))


def is_old(row: Row) -> bool:
    """What was found that long ago is not known to hold."""
    return "stale" in row["flags"] and not row["in_this_run"]


def condition_of(row: Row) -> str:
    if "gate" in row:
        return "attention"
    if is_old(row):
        return "offline"
    if any(problem.kind in ("fault", "flag") for problem in problems_of(row)):
        return "attention"
    if row["status"] == "unreachable":
        return "offline"
    return "working" if row["status"] in _WELL else "removed" if row["status"] == row["wanted_state"] else "attention"


def host_conditions(rows: Iterable[Row]) -> dict[str, str]:
    return {host: min((row["condition"] for row in own), key=CONDITIONS.index) for host, own in by_host(rows).items()}


def worst_first(rows: Iterable[Row]) -> list[Row]:
    def rank(row: Row) -> tuple[bool, int, bool, int]:
        is_quiet = row["status"] not in _WELL or not problems_of(row)
        status = ROW_STATUSES.index(row["status"])
        return "gate" not in row, CONDITIONS.index(row["condition"]), row["condition"] == "working" and is_quiet, status

    return sorted(rows, key=rank)


def causes_in(rows: Iterable[Row]) -> list[Cause]:
    """What needs attention, then offline hosts, then advice, then what is old: the commonest of each first."""
    causes: dict[tuple[str, ...], Cause] = {}
    for number, row in enumerate(rows):
        for kind, name, detail, fix in problems_of(row):
            gist = {"outdated": detail.partition(", and the controller")[0], "unlisted": ""}.get(name, _gist(detail))
            key = ("old" if is_old(row) and kind != "offline" else kind, name, gist, _gist(fix))
            if not (cause := causes.get(key)):
                cause = causes[key] = Cause(f"{name}-{zlib.crc32(ascii(key).encode()):08x}", key[0], name)
            cause.wordings[_HOME.sub("~", detail), _HOME.sub("~", fix)] += 1
            cause.hosts[row["host"]] = None
            cause.rows.append(number)
    return sorted(
        causes.values(),
        key=lambda cause: (*(cause.kind == kind for kind in ("old", "advice", "offline")), -len(cause.hosts)),
    )


def _failed_checks(row: Row) -> Iterator[Problem]:
    for check in row["checks"]:
        if not check["ok"]:
            # Results of 1.0.0 do not mark advice, but nothing else fails in a row that is well.
            is_advice = check.get("advice") or (row["status"] in _WELL and check["name"] != "setup")
            is_offline = check["name"] == "connection" and not is_refused_login(check)
            kind = "offline" if is_offline else "advice" if is_advice else "fault"
            yield Problem(kind, check["name"], check["detail"], check["fix"])


def _missing_agent(row: Row) -> Iterator[Problem]:
    for skipped in row["skipped_checks"] if row["wanted_state"] == "present" else ():
        if skipped["name"] == "agent":
            what, _separator, how = skipped["reason"].partition("; ")
            fix = f"Install it, or take it out of dkg_agents. {how}".strip(". ")
            yield Problem("advice", "agent", f"The agent is missing: {what}.", f"{fix}.")


def _flags(row: Row) -> Iterator[Problem]:
    for flag in row["flags"]:
        # Nothing can be done about what an offline host was last known for.
        if flag in _FLAGS and (row["status"] != "unreachable" or flag == "stale"):
            kind, fix = _FLAGS[flag]
            detail = row["flag_reasons"].get(flag) or f"It is {flag}."
            if flag == "noncompliant" and ".env" in detail:
                fix = "Delete the line from .env, which no playbook does, or change the inventory."
            yield Problem(kind, flag, detail, fix)


@lru_cache(maxsize=4096)
def _gist(text: str) -> str:
    return _PARTICULAR.sub("", text.partition(". ")[0][:300])
