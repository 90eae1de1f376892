"""The report step: gather the rows, print them, write them, and name the hosts that fail the run."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ...module_utils._shared import clock
from ...module_utils._shared.errors import DkgError
from .._payload import VERSION
from . import document, folder, rollout, terminal
from .gates import Gate
from .pulled import pulled_rows
from .rows import Row, play_variables, rows_of
from .teams import compare_with_curators
from .use import take_use, weekly_totals

Say = Callable[[str], None]


def make_report(
    options: Mapping[str, Any], task_vars: Mapping[str, Any], *, is_dry_run: bool, say: Say, warn: Say
) -> dict[str, str]:
    stale_days, place = options["stale_days"], Path(options["dir"]).absolute()
    if not stale_days > 0:
        raise DkgError("dkg_report_stale_days must be a number above 0.")
    gate, inventory = Gate("report", options["require"], options["forbid"]), list(task_vars["groups"]["all"])
    found, halted = _this_run(task_vars, is_rollout=options["rollout"])
    with nullcontext() if is_dry_run else folder.held(place):
        pulled = list(pulled_rows(options["merge"], set(inventory), warn))
        earlier, now = folder.earlier_report(place, warn, is_dry_run=is_dry_run), clock.iso_stamp(clock.now())
        use = weekly_totals(take_use(row for rows in found.values() for row in rows), earlier.use or {})
        lists, rollout_at = earlier.rollout, earlier.rollout_at
        if halted is not None:
            lists, rollout_at = rollout.summary(found, lists, halted=halted), now
        rows = document.merged_rows(found, earlier.rows, pulled, inventory=inventory, now=now)
        del earlier, pulled  # as large as the report itself
        report = document.report_of(rows, now=now, release=VERSION, stale_days=stale_days, gate=gate)
        report["use"] = use
        if lists:
            report["rollout_at"] = rollout_at
            report["rollout"] = rollout.applied(lists, rows)
        say(terminal.text(report, is_rollout=halted is not None))
        if is_dry_run:
            say("This was a dry run, so no report was written.")
        else:
            # Ansible has made each inventory's path absolute.
            sources = [path.removeprefix(os.getcwd() + os.sep) for path in task_vars["ansible_inventory_sources"]]
            folder.write(place, report, sources)
            say(f"Every host, check and fix: {place / 'report.html'}")
    return document.culprits(report, gate, halted=bool(halted))


def _this_run(task_vars: Mapping[str, Any], *, is_rollout: bool) -> tuple[dict[str, list[Row]], bool | None]:
    found, halted = {}, False
    for host, variables in play_variables(task_vars):
        found[host] = (rollout.rows_after_rollout if is_rollout else rows_of)(host, variables)
        halted |= variables.get("__dkg_gate", {}).get("halted", False)
    compare_with_curators([row for rows in found.values() for row in rows])
    return found, halted if is_rollout else None
