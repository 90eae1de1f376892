"""Print the fleet's report, and write it as JSON and as a page."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from ansible.utils.display import Display

from ..module_utils._runtime import clock, disk
from ..module_utils._runtime.errors import DkgError
from ..module_utils._runtime.ownership import FORMAT_VERSION
from ..plugin_utils._fleet_action import FleetAction
from ..plugin_utils._report import rollout, views
from ..plugin_utils._report.rows import WORST_FIRST, Hosts, rows_of, worst_first


class ActionModule(FleetAction):
    ARGUMENT_SPEC: ClassVar[dict[str, Any]] = {
        "dir": {"type": "path", "required": True},
        "require": {"type": "list", "elements": "str", "choices": WORST_FIRST},
        "rollout": {"type": "bool", "default": False},
    }

    def work(self, options: dict[str, Any], hosts: Hosts) -> dict[str, Any]:
        report, folder = _report(hosts, is_rollout=options["rollout"]), Path(options["dir"]).absolute()
        Display().display(views.table(report))
        if self._task.check_mode:
            Display().display("This was a dry run, so no report was written.")
        else:
            _write(report, folder)
            Display().display(f"Checks, fixes and sessions: {folder / 'report.html'}")
        complaint = _complaint(report, options["require"])
        return {"failed": True, "msg": complaint} if complaint else {}


def _report(hosts: Hosts, *, is_rollout: bool) -> dict[str, Any]:
    make_rows = rollout.rows_after_rollout if is_rollout else rows_of
    rows = [row for host, variables in hosts.items() for row in make_rows(host, variables)]
    report = {
        "formatVersion": FORMAT_VERSION,
        "generated_at": clock.iso_stamp(clock.now()),
        "totals": {status: sum(row["status"] == status for row in rows) for status in WORST_FIRST},
        "rows": worst_first(rows),
    }
    if is_rollout:
        halted = any(variables["__dkg_gate"].get("halted") for variables in hosts.values())
        report["rollout"] = rollout.summary(rows, halted=halted)
    return report


def _write(report: dict[str, Any], folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        disk.write(folder / "report.json", disk.dump_json(report))
        disk.write(folder / "report.html", views.page(report).encode(errors="replace"))
    except OSError as error:
        raise DkgError(f"Cannot write the report in {folder}: {error.strerror}. Set dkg_report_dir.") from None


def _complaint(report: dict[str, Any], require: list[str] | None) -> str | None:
    if report.get("rollout", {}).get("halted"):
        return (
            f"The rollout stopped at its failure budget. Failed their gate: {', '.join(report['rollout']['failed'])}."
        )
    if require and (wanting := dict.fromkeys(row["host"] for row in report["rows"] if row["status"] not in require)):
        return f"These hosts are not {' or '.join(require)}, as dkg_report_require asks: {', '.join(wanting)}."
    return None
