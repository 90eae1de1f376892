"""The health check `service`: does it run, and can it do its work?"""

from __future__ import annotations

from ..._health.checks import Check
from ..._install.units.plan import InstalledUnit, manager_for
from ..._install.units.unit import State
from ..._runtime.errors import Fault
from .machine import PrimeAdapterFiles
from .service_plan import NAME


def service_check(installed: PrimeAdapterFiles, timeout: float) -> Check:
    files, manager = installed.layout.service, manager_for(installed.layout.account, NAME)
    unit = InstalledUnit.observe(manager, is_wanted=True)
    if not (unit.is_installed or unit.is_masked):
        return Check.of("service", [Fault(f"{manager.file} is missing.", installed.rerun)], "", means="drifted")
    if files.is_served(within=timeout if unit.state is State.RUNNING else 0):
        status = files.read_status()
        stuck = Fault(f"The service, process {status.pid}, is stuck.", "Kill that process; it is started again.")
        return Check.of("service", [stuck] if files.is_stuck() else status.faults, "The service runs.")
    if unit.state is State.NEXT_LOGIN:
        return Check.of("service", [], manager.why_not_running(unit.state))
    fix = f"See {manager.where_logs_are}. {installed.rerun}"
    if unit.state is State.NO_MANAGER:
        fix = manager.why_not_running(unit.state)
    return Check.of("service", [Fault("The service does not run, so there is no chat and no turn is stored.", fix)], "")
