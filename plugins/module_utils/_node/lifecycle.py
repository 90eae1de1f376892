"""dkg_node: the steps from the node as it is to the node as it is wanted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from .._setup import engine, file_steps
from .._setup.engine import Plan, Step
from .._setup.units import UnitState
from . import service
from .commands import Commands
from .config import NodeConfig
from .control import Control
from .funding import Funding
from .observed import Observed, Wanted, observe

Edit = Callable[[NodeConfig], list[Step]]


def reconfigure(edit: Edit, commands: Commands, *, timeout: float, check_mode: bool) -> Plan:
    """Edit the config with the node stopped, and leave the node running or not, as it was."""
    unasked = dict.fromkeys(("public_name", "network", "port", "auto_update", "cli_version", "service"))
    wanted = Wanted(
        "configured", **unasked, linger=False, fund=False, faucet_url="", timeout=timeout, port_shared_with=()
    )
    return converge(wanted, commands, check_mode=check_mode, edit=edit)


def converge(wanted: Wanted, commands: Commands, *, check_mode: bool, edit: Edit | None = None) -> Plan:
    control, funding = Control(commands, wanted.timeout, wanted.cli_version), Funding(wanted.faucet_url)
    plans: list[Plan] = []

    def is_restart_due() -> bool:
        return wanted.state == "restarted" and not plans

    def look() -> Observed:
        observed = observe(wanted, control, funding, is_restart_due=is_restart_due())
        return replace(observed, config_steps=edit(observed.config)) if edit else observed

    def make_plan(observed: Observed) -> Plan:
        plans.append(_plan(wanted, control, funding, observed, is_restart_due=is_restart_due()))
        return plans[-1]

    done = engine.converge(commands.dkg_home, look, make_plan, check_mode=check_mode)
    # Only the last look saw which port the node took, and which version it runs.
    result = {**plans[-1].result, "funded_wallets": funding.funded}
    return replace(done, notes=[*done.notes, *filter(None, [funding.warning])], result=result)


def _plan(wanted: Wanted, control: Control, funding: Funding, observed: Observed, *, is_restart_due: bool) -> Plan:
    """The node is stopped while its config changes, since it may write the file from memory."""
    daemon, package, should_run = observed.daemon, observed.package, observed.should_run
    must_start = should_run and (is_restart_due or not _runs_as_wanted(wanted, observed))
    plan = Plan(steps=list(map(file_steps.remove, observed.leftovers)))
    plan.result = {
        "daemon_url": daemon.url if should_run and not must_start else observed.config.url(),
        "started": should_run,
        "version": (wanted.cli_version if must_start else daemon.version) if should_run else None,
    }
    if wanted.state != "absent":
        plan.steps += package.present(is_used=should_run or bool(wanted.cli_version))
    if must_start:
        package.require_command()
    if observed.needs_linger:
        plan.steps.append(service.linger_step(observed.installed_unit.manager))
    must_stop = must_start or wanted.must_not_run or (observed.is_unit_loaded and not observed.keeps_unit)
    if must_stop:
        plan.steps += _stop(control, observed)
    plan.steps += observed.config_steps
    _add_unit(plan, control, observed, is_stopped=must_stop)
    if must_start and not observed.can_use_manager:
        start = partial(control.start_detached, observed.config)
        plan.steps.append(Step(f"start the node in {daemon.dkg_home}", [daemon.clear_stale_files, start]))
    if not must_start:
        plan.steps += observed.graph_steps
    plan.problems += control.graphs.problems
    if observed.is_funding_due:
        plan.steps.append(funding.step(observed.config))
    if wanted.state == "absent":
        package.add_removal_to(plan)
    if not wanted.must_not_run:
        _add_config_warnings(plan, wanted, observed)
    return plan


def _runs_as_wanted(wanted: Wanted, observed: Observed) -> bool:
    daemon = observed.daemon
    is_other_version = wanted.cli_version and daemon.answers and daemon.version != wanted.cli_version
    is_outdated = is_other_version or observed.package.missing_version or observed.config_steps
    return daemon.is_running and observed.is_run_as_wanted and not is_outdated


def _stop(control: Control, observed: Observed) -> Iterator[Step]:
    """The manager first, or it would start the node again."""
    daemon = observed.daemon
    if daemon.is_running or observed.is_unit_loaded:
        by_manager = [observed.installed_unit.manager.stop] if observed.is_unit_loaded else []
        yield Step(f"stop the node in {daemon.dkg_home}", [*by_manager, partial(control.stop, daemon.config)])


def _add_unit(plan: Plan, control: Control, observed: Observed, *, is_stopped: bool) -> None:
    installed = observed.installed_unit
    if is_stopped and observed.is_unit_loaded:
        installed = replace(installed, state=UnitState.STOPPED)
    if not observed.keeps_unit:
        plan.steps += installed.absent()
        plan.result["service"] = service.OFF
        if observed.why_no_service:
            plan.problems.append(f"The node is not a service. {observed.why_no_service} Or set service to false.")
    elif observed.unit is None:
        plan.result["service"] = service.describe(installed)
    else:
        confirm = partial(control.confirm_service, observed.config, installed.manager.where_logs_are)
        own = installed.present(observed.unit, confirm=confirm)
        plan.steps += own.steps
        plan.result["service"] = own.result
        plan.problems += [*own.problems, *own.notes]
        if not observed.can_use_manager:
            plan.problems.append(
                "Until then the node runs outside the service, and a reboot stops it. "
                "Set service to false to accept that."
            )
        elif not installed.outlives_logout:
            plan.problems.append(service.logout_warning(installed.manager))


def _add_config_warnings(plan: Plan, wanted: Wanted, observed: Observed) -> None:
    before, after = observed.daemon.config, observed.config
    plan.problems += after.warnings(wanted.settings)
    if before.port != after.port:
        plan.notes.append(f"The node moves to port {after.port}. Run the agents' playbooks, so that they follow it.")
