"""The steps that give an agent folder the service, or take it away. One unit serves all of an account's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from ..._engine import file_steps
from ..._engine.steps import Plan, Step
from ..._engine.tree import Tree
from ..._install.account_files import AccountFiles
from ..._install.account_plan import command_release
from ..._install.release import Payload
from ..._install.units.plan import InstalledUnit, manager_for
from ..._install.units.unit import Unit, UnitName
from ..._runtime.clock import iso_stamp
from ..._runtime.connection_file import ConnectionFile
from ..._runtime.errors import DkgError
from ..._runtime.service_files import FORMAT_VERSION, ServiceFiles
from .layout import Layout

NAME = UnitName("dkg-fleet", "io.dkg.fleet")

_DESCRIPTION = "Chat and memory for Prime Agent (dkg.fleet)"
_START_SECONDS = 30


@dataclass(frozen=True)
class Service:
    files: ServiceFiles
    account: AccountFiles
    unit: InstalledUnit
    is_wanted: bool
    is_ordered: bool
    is_needed_elsewhere: bool

    @classmethod
    def observe(cls, layout: Layout, *, is_wanted: bool) -> Service:
        account, home = AccountFiles.observe(layout.account.home), layout.account.home
        unit = InstalledUnit.observe(manager_for(layout.account, NAME), is_wanted=is_wanted)
        connections = filter(None, (ConnectionFile.parse(stored, home) for stored in account.connections.values()))
        others = (ServiceFiles(one.state.parent) for one in connections if one.state != layout.state)
        is_needed = any(files.order.exists() for files in others)
        return cls(layout.service, account, unit, is_wanted, layout.service.ordered_at() is not None, is_needed)

    def add_to(self, plan: Plan, tree: Tree, payload: Payload, now: datetime) -> None:
        """It starts after all that it uses is in place, and stops before any of that goes."""
        if not self.is_wanted:
            plan.steps[:0] = self._removal(tree)
            return
        if self.account.why_no_command:
            plan.problems.append(f"The service cannot be set up. {self.account.why_no_command}")
            return
        if not self.is_ordered:
            order = {"formatVersion": FORMAT_VERSION, "since": iso_stamp(now)}
            plan.steps += file_steps.ensure_json(tree, self.files.order, order)
        paths = self.account.paths
        unit = Unit(_DESCRIPTION, [str(paths.command), "serve"], revision=command_release(payload, paths).digest)
        own = self.unit.present(unit, confirm=self._confirm_start)
        plan.steps += own.steps
        plan.problems += own.problems
        plan.notes += own.notes
        plan.result["service"] = own.result

    def _confirm_start(self) -> None:
        """A manager knows only that a process began."""
        if not self.files.is_served(within=_START_SECONDS):
            raise DkgError(
                f"The service was started, but did not begin its work within {_START_SECONDS} seconds. "
                f"See {self.unit.manager.where_logs_are}."
            )

    def _removal(self, tree: Tree) -> Iterator[Step]:
        files = self.files
        if not self.is_needed_elsewhere:
            yield from self.unit.absent()
        if files.order in tree:
            removals = map(file_steps.remove, (files.order, files.progress, files.status))
            yield from file_steps.merged(f"remove the service's files from {files.state_dir}", removals)
