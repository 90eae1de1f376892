"""prime_adapter: look at the machine, make the plan for the wanted state, and hand it to the executor."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..._edit.json_list import JsonList
from ..._engine.steps import Plan, Step
from ..._health import unsent
from ..._install.adapter import AgentAdapter, Observed
from ..._install.policy import reopened
from ..._runtime.errors import DkgError
from . import agent, registry, release, sessions
from .config import wanted_config
from .install import SetupPlanner
from .layout import Layout
from .machine import Machine
from .restore import Restore

_AGENT_TIMEOUT_SECONDS = 6


@dataclass
class Adapter(AgentAdapter[Machine]):
    agent_id = registry.AGENT_ID

    layout: Layout
    preserve_settings: bool

    def observe(self) -> Observed[Machine]:
        machine = Machine.observe(self.layout)
        if self.state == "absent":
            machine = replace(machine, unsent_notes=list(unsent.removal_notes(self.layout.unsent)))
        return self.with_node(machine, machine.installed)

    def plan(self, observed: Observed[Machine]) -> Plan:
        machine = observed.machine
        if self.preserve_settings:
            _refuse_other_adapters(machine)
        plan = (
            self._plan_present(machine, observed) if self.state == "present" else self._plan_removal(machine, observed)
        )
        plan.steps[:0] = machine.tidy_up()
        if plan.steps and plan.result["reload_needed"]:
            running = ", ".join(plan.result["reload_needed"])
            plan.notes.append(f"These sessions keep the old code until the developer types /reload in them: {running}.")
        return plan

    def slow_checks(self) -> Iterator[str]:
        found = agent.find_agent(self.layout.account.home, _AGENT_TIMEOUT_SECONDS)
        if found and found.problem:
            yield f"{found.problem} {agent.FIX}"

    def _plan_present(self, machine: Machine, observed: Observed[Machine]) -> Plan:
        node, on_host = observed.node, machine.installed.config_in_force
        config = wanted_config(self.config, on_host, node, self.layout.account)
        install = SetupPlanner(
            machine, node, config, *release.lay_out(self.payload, self.layout), observed.now, self.origin
        )
        plan = install.plan()
        if registration := observed.registration:
            plan.steps += registry.register(registration, machine.installed, config["memory_mode"])
        plan.problems += self.node_problems(node)
        plan.notes += [*self.layout.notes, *reopened(self.config, on_host, self.layout.connection.role)]
        plan.result.update(restore="noop", reload_needed=_sessions_not_on(install.release.digest, machine))
        return plan

    def _plan_removal(self, machine: Machine, observed: Observed[Machine]) -> Plan:
        installed, restore = machine.installed, Restore(machine, observed.now)
        plan = Plan(list(restore.steps()))
        if registration := observed.registration:
            plan.steps += registry.deregister(registration, installed)
        if self.state == "absent":
            installed.refuse_foreign_config()
            plan.steps += _delete_files(machine, restore)
            plan.notes += machine.unsent_notes
        else:
            plan.steps += installed.mark_disconnected()
        plan.result.update(
            status=self.state if installed.exists else "absent",
            restore=restore.method,
            backup_path=str(machine.backup.path) if machine.backup.path and installed.exists else None,
            reload_needed=_sessions_not_on(None, machine),
        )
        return plan


def _refuse_other_adapters(machine: Machine) -> None:
    entries, parsed = machine.installed.entries, machine.settings.parsed
    for item in parsed.items if isinstance(parsed, JsonList) else ():
        if entries.is_adapter(item) and not entries.is_ours(item):
            raise DkgError(
                f"{machine.layout.settings} lists another DKG adapter, {item}, and preserve_settings is true. "
                "Nothing was changed. Remove that entry, or set preserve_settings to false."
            )


def _sessions_not_on(digest: str | None, machine: Machine) -> list[str]:
    running = sessions.listed(machine.installed.descriptors)
    return [session.session_id for session in running if digest is None or session.release != digest]


def _delete_files(machine: Machine, restore: Restore) -> Iterator[Step]:
    layout, installed = machine.layout, machine.installed
    if installed.exists or machine.skill.listed is not None:
        yield from machine.skill.uninstall()
    if installed.exists:
        machine.agent_folder.require_writable()
        # The token goes first, and the loader before what it loads.
        yield installed.delete(restore.confirm, [layout.config, layout.loader.parent], machine.created_folders)
