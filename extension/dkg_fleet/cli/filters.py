"""The options that narrow `search` and `list`."""

from __future__ import annotations

import os
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import cache
from typing import TYPE_CHECKING

from ..projects import is_in_project, project_of
from ..shared import clock
from ..shared.errors import DkgError
from .pausing import seconds_in
from .verb import Caller

if TYPE_CHECKING:
    from ..store.entries import Filter, Origin


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--project", help="only this one's: a folder in it, such as ., or its name as it is listed")
    parser.add_argument("--agent", metavar="NAME", help="only this one's turns, such as claude or hermes/work")
    parser.add_argument("--since", metavar="WHEN", help="only from then on: a date, or a time ago such as 2h or 7d")
    parser.add_argument("--kind", choices=("fact", "turn", "team_fact", "knowledge"), help="only these")


def filter_in(caller: Caller, arguments: Namespace) -> Filter:
    from ..store.entries import KINDS, Filter  # which no other verb should wait for

    home, project = caller.account.home, arguments.project
    if project and os.path.isdir(folder := caller.cwd / os.path.expanduser(project)):
        project = project_of(folder, home)

    @cache
    def has_origin(origin: Origin) -> bool:
        is_agents = arguments.agent in (None, origin.agent, f"{origin.agent}/{origin.profile}")
        return is_agents and (not project or is_in_project(origin.project, project, home))

    since = clock.iso_stamp(clock.at(max(0, _moment(arguments.since)))) if arguments.since else ""
    return Filter((arguments.kind,) if arguments.kind else KINDS, has_origin, since)


def _moment(text: str) -> float:
    if ago := seconds_in(text):
        return time.time() - ago
    if (moment := clock.unix_seconds(text)) is None:
        raise DkgError(f"--since is {text!r}. Give a date such as 2026-11-01, or a time ago such as 7d.")
    return moment


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("give a number from 1 up")
    return min(int(text), sys.maxsize - 1)
