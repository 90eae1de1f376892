"""The options of dkg_node, checked."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .._setup.engine import Step
from .._setup.probes import Deadline, is_port_taken
from .._setup.units import InstalledUnit, Unit, UnitState
from .._shared.errors import DkgError
from . import service
from .commands import Commands
from .config import TESTNET, NodeConfig, Settings, leftovers_in
from .control import Control
from .daemon import Daemon
from .funding import Funding
from .install import Package

STATES = ("configured", "started", "restarted", "stopped", "absent")

_EXACT_VERSION = re.compile(r"\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?", re.ASCII)


@dataclass(frozen=True)
class Wanted:
    state: str
    public_name: str | None
    network: str | None
    port: int | None
    auto_update: bool | None
    cli_version: str | None
    service: bool | None
    linger: bool
    fund: bool
    faucet_url: str
    timeout: float
    port_shared_with: Sequence[str]  # the other accounts that the role gives this port

    def __post_init__(self) -> None:
        Deadline(self.timeout)  # refuses a senseless one
        if self.port is not None and not 0 < self.port < 65536:
            raise DkgError(f"port is {self.port}. Give one from 1 to 65535.")
        if self.public_name is not None and not (self.public_name.strip() and self.public_name.isprintable()):
            raise DkgError("public_name must be one line of text. Give one, or leave it unset.")
        # npm would also take a tag, a range, a folder or a URL, none of which pins anything.
        if self.cli_version is not None and not _EXACT_VERSION.fullmatch(self.cli_version):
            raise DkgError("cli_version must be an exact version, such as 10.0.18. Give one, or leave it unset.")
        if self.cli_version and self.auto_update:
            raise DkgError("auto_update would take the node away from cli_version. Unset one of them.")

    @property
    def must_run(self) -> bool:
        return self.state in ("started", "restarted")

    @property
    def must_not_run(self) -> bool:
        return self.state in ("stopped", "absent")

    @property
    def settings(self) -> Settings:
        return Settings(self.public_name, self.network, self.port, False if self.cli_version else self.auto_update)


@dataclass(frozen=True)
class Observed:
    daemon: Daemon
    should_run: bool
    package: Package
    config: NodeConfig  # as it is to be
    config_steps: list[Step]
    leftovers: list[Path]
    installed_unit: InstalledUnit
    keeps_unit: bool
    unit: Unit | None  # to write, for a node that is to run
    needs_linger: bool
    is_funding_due: bool
    graph_steps: list[Step]
    why_no_service: str | None  # although one is wanted

    @property
    def is_unit_loaded(self) -> bool:
        return self.installed_unit.is_installed and self.installed_unit.state in (UnitState.RUNNING, UnitState.FAILING)

    @property
    def can_use_manager(self) -> bool:
        is_reachable = self.installed_unit.state not in (UnitState.NEXT_LOGIN, UnitState.NO_MANAGER)
        return self.unit is not None and is_reachable and not self.installed_unit.is_masked

    @property
    def is_run_as_wanted(self) -> bool:
        """By the unit as it is to be, or else by no unit."""
        installed = self.installed_unit
        if not (self.unit and self.can_use_manager):
            return not self.is_unit_loaded
        is_by_hand = not all(process.is_of_service for process in self.daemon.processes)
        is_current = installed.content == installed.manager.render(self.unit)
        return installed.state is UnitState.RUNNING and is_current and not is_by_hand


def observe(wanted: Wanted, control: Control, funding: Funding, *, is_restart_due: bool) -> Observed:
    commands, dkg_home = control.commands, control.commands.dkg_home
    found = _find_config(wanted, commands)
    config, config_steps = (found, []) if wanted.must_not_run else found.following(wanted.settings)
    package = Package.observe(commands, None if wanted.state == "absent" else wanted.cli_version)
    daemon = Daemon.observe(found)
    # A node that hangs must not keep away the restart that may cure it.
    if wanted.must_run and not (daemon.answers or is_restart_due or config_steps or package.missing_version):
        daemon = control.wait_for_boot(daemon)
    should_run = wanted.must_run or (daemon.is_running and not wanted.must_not_run)
    _refuse_taken_port(wanted, daemon, config, should_run=should_run)

    installed = service.observe(commands.account, dkg_home, is_wanted=False if wanted.must_not_run else wanted.service)
    keeps_unit = not wanted.must_not_run and (installed.is_installed if wanted.service is None else wanted.service)
    is_new_service = keeps_unit and should_run and not installed.is_installed
    why_no_service = service.obstacle(daemon, package) if is_new_service else None
    keeps_unit = keeps_unit and not why_no_service
    needs_linger = keeps_unit and should_run and wanted.linger and service.can_linger(installed)
    may_fund = wanted.must_run and wanted.fund and config.network == TESTNET
    missing_graphs = control.graphs.find_missing(daemon.access) if wanted.must_run and daemon.answers else []
    return Observed(
        daemon,
        should_run,
        package,
        config,
        config_steps,
        leftovers=leftovers_in(dkg_home),
        installed_unit=service.lingering(installed) if needs_linger else installed,
        keeps_unit=keeps_unit,
        unit=service.unit_for(commands, package.require_command()) if keeps_unit and should_run else None,
        needs_linger=needs_linger,
        is_funding_due=may_fund and funding.is_due(dkg_home, has_started=daemon.answers),
        graph_steps=[control.graphs.step(daemon.access, graph) for graph in missing_graphs],
        why_no_service=why_no_service,
    )


def _find_config(wanted: Wanted, commands: Commands) -> NodeConfig:
    try:
        found = NodeConfig.observe(commands.dkg_home)
    except DkgError:
        if not wanted.must_not_run:
            raise
        found = None  # a damaged config must not keep a node from being stopped
    return found or NodeConfig.fresh(commands.dkg_home, wanted.settings)


def _refuse_taken_port(wanted: Wanted, daemon: Daemon, config: NodeConfig, *, should_run: bool) -> None:
    is_new_port = not daemon.config.exists or config.port != daemon.config.port
    if wanted.port_shared_with and is_new_port and not wanted.must_not_run:
        raise DkgError(
            f"This node and that of {', '.join(wanted.port_shared_with)} would both have port {config.port}. "
            "Give each account its own in dkg_node_user_ports."
        )
    may_be_its_own = daemon.is_running and not is_new_port
    if should_run and not may_be_its_own and is_port_taken(config.host, config.port):
        remedy = "set port" if config.is_ours else f"set apiPort in {config.path}"
        raise DkgError(
            f"Another program, perhaps another account's node, has port {config.port}. "
            f"Give this node its own: {remedy}."
        )
