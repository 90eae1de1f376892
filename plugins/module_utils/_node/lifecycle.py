"""dkg_node: the steps from the node as it is to the node as it is wanted."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .._engine import executor, file_steps
from .._engine.parallel import Deadline
from .._engine.steps import Plan, Step
from .._runtime import disk
from .._runtime.errors import DkgError
from . import install
from .commands import Commands
from .config import TESTNET, Config
from .daemon import Daemon
from .funding import Funding

# `dkg start` itself waits for up to 15 seconds.
_COMMAND_SECONDS = 20
_EXACT_VERSION = re.compile(r"\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?", re.ASCII)


@dataclass(frozen=True)
class Wanted:
    state: str
    public_name: str | None
    network: str | None
    port: int | None
    cli_version: str | None
    fund: bool
    faucet_url: str
    timeout: float

    def __post_init__(self) -> None:
        Deadline(self.timeout)  # refuses a senseless one
        if self.port is not None and not 0 < self.port < 65536:
            raise DkgError(f"port is {self.port}. Give one from 1 to 65535.")
        if self.public_name is not None and not (self.public_name.strip() and self.public_name.isprintable()):
            raise DkgError("public_name must be one line of text. Give one, or leave it unset.")
        # npm would also take a tag, a range, a folder or a URL, none of which pins anything.
        if self.cli_version is not None and not _EXACT_VERSION.fullmatch(self.cli_version):
            raise DkgError("cli_version must be an exact version, such as 10.0.18. Give one, or leave it unset.")


@dataclass(frozen=True)
class Observed:
    daemon: Daemon
    should_run: bool
    missing_version: str | None
    leftovers: list[Path]
    missing_folders: list[Path] | None  # on the way to a new config; None if none is to be written
    port_conflict: str
    is_funding_due: bool


def converge(wanted: Wanted, commands: Commands, *, check_mode: bool) -> Plan:
    funding = Funding(wanted.faucet_url)
    looks: list[Observed] = []

    def observe() -> Observed:
        looks.append(_observe(wanted, commands, funding))
        return looks[-1]

    make_plan = partial(_plan, wanted, commands, funding)
    done = executor.converge(commands.dkg_home, observe, make_plan, check_mode=check_mode)
    # Only the last look saw which port the node took.
    result = {"daemon_url": looks[-1].daemon.url, "started": looks[-1].should_run, "funded_wallets": funding.funded}
    return replace(done, notes=[*done.notes, *filter(None, [funding.warning])], result=result)


def _observe(wanted: Wanted, commands: Commands, funding: Funding) -> Observed:
    dkg_home = commands.dkg_home
    config = _find_config(wanted, commands)
    daemon = Daemon.observe(config)
    if wanted.state == "started" and daemon.is_running and not daemon.answers:
        daemon = _wait_for_boot(daemon, wanted.timeout)
    should_run = {"started": True, "stopped": False}.get(wanted.state, daemon.is_running)
    missing_version = install.missing_version(commands, wanted.cli_version)
    if should_run != daemon.is_running and not missing_version:
        commands.require("dkg", "Set cli_version to have it installed")
    may_fund = wanted.state == "started" and wanted.fund and config.network == TESTNET
    return Observed(
        daemon,
        should_run,
        missing_version,
        leftovers=[dkg_home / name for name in disk.names_in(dkg_home) if disk.is_temporary(name)],
        missing_folders=None if config.exists or wanted.state == "stopped" else config.missing_folders(),
        port_conflict=daemon.port_conflict() if should_run else "",
        is_funding_due=may_fund and funding.is_due(dkg_home, has_started=daemon.is_running),
    )


def _plan(wanted: Wanted, commands: Commands, funding: Funding, observed: Observed) -> Plan:
    plan, daemon, config = Plan(), observed.daemon, observed.daemon.config
    if observed.missing_version:
        plan.steps.append(install.step(commands, observed.missing_version))
        if daemon.is_running and observed.should_run:
            plan.notes.append(f"The node keeps running its old version. Stop and start it to run {wanted.cli_version}.")
    plan.steps += map(file_steps.remove, observed.leftovers)
    if observed.missing_folders is not None:
        plan.steps += [*map(file_steps.create_folder, observed.missing_folders), config.write_step()]
    if wanted.state != "stopped":
        plan.problems += config.warnings(name=wanted.public_name, network=wanted.network, port=wanted.port)
    if observed.should_run != daemon.is_running:
        plan.steps.append(_start_or_stop(daemon, commands, wanted.timeout))
        plan.problems += filter(None, [observed.port_conflict])
    if observed.is_funding_due:
        plan.steps.append(funding.step(config))
    return plan


def _find_config(wanted: Wanted, commands: Commands) -> Config:
    try:
        found = Config.observe(commands.dkg_home)
    except DkgError:
        if wanted.state != "stopped":
            raise
        found = None  # a damaged config must not keep a node from being stopped
    return found or Config.fresh(
        commands.dkg_home,
        name=wanted.public_name,
        network=wanted.network,
        port=wanted.port,
        pinned=bool(wanted.cli_version),
    )


def _wait_for_boot(daemon: Daemon, timeout: float) -> Daemon:
    daemon = daemon.wait_until(lambda now: now.answers or not now.is_running, timeout)
    if daemon.is_running and not daemon.answers:
        raise DkgError(f"{_no_answer(daemon, timeout)} {_if_recycled(daemon)}")
    return daemon


def _start_or_stop(daemon: Daemon, commands: Commands, timeout: float) -> Step:
    if daemon.is_running:
        return Step(f"stop the node in {daemon.dkg_home}", [partial(_stop, daemon, commands, timeout)])
    return Step(
        f"start the node in {daemon.dkg_home}", [daemon.clear_stale_files, partial(_start, daemon, commands, timeout)]
    )


def _start(daemon: Daemon, commands: Commands, timeout: float) -> None:
    failure = commands.run("dkg", "start", timeout=_COMMAND_SECONDS + timeout).failure
    if failure and not Daemon.observe(daemon.config).is_running:  # the developer may have been a moment quicker
        raise DkgError(f"{failure} {daemon.port_conflict() or _see_log(daemon)}")
    # `dkg start` succeeds as soon as there is a process.
    daemon = daemon.wait_until(lambda now: now.answers, timeout)
    if not daemon.answers:
        raise DkgError(f"{_no_answer(daemon, timeout)} {daemon.port_conflict()}".strip())


def _stop(daemon: Daemon, commands: Commands, timeout: float) -> None:
    failure = commands.run("dkg", "stop", timeout=_COMMAND_SECONDS + timeout).failure
    if daemon.wait_until(lambda now: not now.is_running, 0 if failure else timeout).is_running:
        cause = failure or f"The node was still running {timeout:g} seconds after `dkg stop`."
        raise DkgError(f"{cause} {_see_log(daemon)} {_if_recycled(daemon)}")


def _no_answer(daemon: Daemon, timeout: float) -> str:
    return f"The node did not answer at {daemon.url}/api/status within {timeout:g} seconds. {_see_log(daemon)}"


def _see_log(daemon: Daemon) -> str:
    return f"See {daemon.dkg_home / 'daemon.log'}."


def _if_recycled(daemon: Daemon) -> str:
    return f"If the process that {daemon.dkg_home / 'daemon.pid'} names is not the node, remove that file."
