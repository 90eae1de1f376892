"""The resource that is `dkg-fleet serve` in the account's service manager. One unit serves all its folders."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..._setup import file_steps
from ..._setup.checks import Check
from ..._setup.resources import Context, Part, Resource, Stage
from ..._setup.units import InstalledUnit, Unit, UnitName, UnitState, manager_for
from ..._shared.clock import iso_stamp
from ..._shared.errors import DkgError, Fault
from ..._shared.ownership import FORMAT_VERSION
from ..._shared.service_files import ServiceFiles

if TYPE_CHECKING:
    from ..._setup.health import Examination

_NAME = UnitName("dkg-fleet", "io.dkg.fleet")
_DESCRIPTION = "Chat and memory for Prime Agent (dkg.fleet)"
_START_SECONDS = 30


class Service(Resource):
    stage = Stage.UNIT

    def __init__(self, context: Context, *, is_wanted: bool) -> None:
        layout = context.installed.layout
        self._context, self._is_wanted, self._files = context, is_wanted, ServiceFiles(layout.state_dir)
        self._unit = InstalledUnit.observe(manager_for(layout.account, _NAME), is_wanted=is_wanted)
        self._is_enabled = self._files.enabled_at() is not None
        others = (one.state.parent for one in context.account.connections.values() if one.state != layout.state)
        self._is_needed_elsewhere = any(ServiceFiles(folder).marker.exists() for folder in others)

    def install(self) -> Part:
        context, account = self._context, self._context.account
        if not self._is_wanted:
            return self.remove()
        if account.why_no_command:
            return Part(problems=[f"The service cannot be set up. {account.why_no_command}"])
        marker = {"formatVersion": FORMAT_VERSION, "since": iso_stamp(context.now)}
        steps = (
            [] if self._is_enabled else list(file_steps.ensure_json(context.installed.tree, self._files.marker, marker))
        )
        unit = Unit(_DESCRIPTION, [str(account.paths.command), "serve"], revision=context.release.digest)
        own = self._unit.present(unit, confirm=self._confirm_start)
        return Part([*steps, *own.steps], own.problems, own.notes, {"service": own.result})

    def remove(self) -> Part:
        files, steps = self._files, [] if self._is_needed_elsewhere else list(self._unit.absent())
        if files.marker in self._context.installed.tree:
            removals = map(file_steps.remove, (files.marker, files.status))
            steps += file_steps.merged(f"remove the service's files from {files.state_dir}", removals)
        return Part(steps)

    def checks(self, exam: Examination) -> list[Check]:
        return [self._check(exam.deadline.left / 2)]

    def _check(self, timeout: float) -> Check:
        files, unit, manager, rerun = self._files, self._unit, self._unit.manager, self._context.installed.layout.rerun
        if not (unit.is_installed or unit.is_masked):
            return Check.of("service", [Fault(f"{manager.file} is missing.", rerun)], "", means="drifted")
        if files.is_served(within=timeout if unit.state is UnitState.RUNNING else 0):
            status = files.read_status()
            stuck = Fault(f"The service, process {status.pid}, is stuck.", "Kill that process; it is started again.")
            return Check.of("service", [stuck] if files.is_stuck() else status.faults, "The service runs.")
        if unit.state is UnitState.NEXT_LOGIN:
            return Check.of("service", [], manager.why_not_running(unit.state))
        fix = f"See {manager.where_logs_are}. {rerun}"
        if unit.state is UnitState.NO_MANAGER:
            fix = manager.why_not_running(unit.state)
        return Check.of(
            "service", [Fault("The service does not run, so there is no chat and no turn is stored.", fix)], ""
        )

    def _confirm_start(self) -> None:
        """A manager knows only that a process began."""
        if not self._files.is_served(within=_START_SECONDS):
            raise DkgError(
                f"The service was started, but did not begin its work within {_START_SECONDS} seconds. "
                f"See {self._unit.manager.where_logs_are}."
            )
