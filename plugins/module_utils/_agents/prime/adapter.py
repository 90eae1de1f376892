"""prime_adapter: look at the machine, make the plan for the wanted state, and hand it to the executor."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ..._edit.json_list import JsonList
from ..._engine.steps import Plan, Step
from ..._health import unsent
from ..._install.adapter import AgentAdapter, Observed
from ..._install.policy import policy_notes
from ..._runtime.errors import DkgError
from ..._runtime.node.tokens import changed_since_start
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
    service_choice: str

    @cached_property
    def _agent(self) -> agent.Agent | None:
        """Once in a run, since it may have to be started."""
        return agent.find_agent(self.layout.account.home, _AGENT_TIMEOUT_SECONDS)

    @cached_property
    def _wants_service(self) -> bool:
        """An agent that is not found this time, or is too slow to say what it is, changes nothing."""
        if self.state != "present" or self.service_choice != "auto":
            return self.state == "present" and self.service_choice == "true"
        return not self._agent.loads_extensions if self._agent else self.layout.service.order.exists()

    def observe(self) -> Observed[Machine]:
        machine = Machine.observe(self.layout)
        if self._wants_service or self.state != "present" or self.layout.service.order in machine.installed.tree:
            from .service_plan import Service  # most runs have no use for it, and each import adds to their time

            machine = replace(machine, service=Service.observe(self.layout, is_wanted=self._wants_service))
        if self.state == "absent":
            machine = replace(machine, unsent_notes=list(unsent.removal_notes(self.layout.unsent)))
        observed = self.with_node(machine, machine.installed)
        return replace(observed, machine=replace(machine, has_new_token=changed_since_start(observed.node.dkg_home)))

    def plan(self, observed: Observed[Machine]) -> Plan:
        machine = observed.machine
        if self.preserve_settings:
            _refuse_other_adapters(machine)
        plan = (
            self._plan_present(machine, observed) if self.state == "present" else self._plan_removal(machine, observed)
        )
        plan.result["service"] = {"state": "off", "outlives_logout": False}
        if machine.service:
            machine.service.add_to(plan, machine.installed.tree, self.payload, observed.now)
        plan.steps[:0] = machine.tidy_up()
        if plan.steps and plan.result["reload_needed"]:
            running = ", ".join(plan.result["reload_needed"])
            plan.notes.append(f"These sessions keep the old code until the developer types /reload in them: {running}.")
        return plan

    def slow_checks(self) -> Iterator[str]:
        if not self._wants_service and self._agent and (fault := self._agent.fault_without_service):
            yield " ".join(fault)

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
        plan.notes += [*self.layout.notes, *policy_notes(self.config, machine.installed, self.origin)]
        plan.result["node_restart_needed"] = machine.has_new_token
        if machine.has_new_token and on_host.get("bridge_token") not in (None, config.get("bridge_token")):
            plan.notes.append(
                "The node needs a restart (dkg_node_state: restarted). Until then its chat presents the old token, "
                "which the bridges now refuse."
            )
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
            plan.steps += [*restore.forget_displaced(), *installed.mark_disconnected()]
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
        if entries.is_adapter(item) and not entries.is_ours_in_any_home(item):
            raise DkgError(
                f"{machine.layout.settings} lists another DKG adapter, {item}, and preserve_settings is true. "
                "Nothing was changed. Remove that entry, or set preserve_settings to false."
            )


def _sessions_not_on(digest: str | None, machine: Machine) -> list[str]:
    running = filter(machine.installed.is_extensions, sessions.listed(machine.installed.descriptors))
    return [session.session_id for session in running if digest is None or session.release != digest]


def _delete_files(machine: Machine, restore: Restore) -> Iterator[Step]:
    layout, installed = machine.layout, machine.installed
    if installed.exists or machine.skill.listed is not None:
        yield from machine.skill.uninstall()
    if installed.exists:
        machine.agent_folder.require_writable()
        # The token goes first, and the loader before what it loads.
        yield installed.delete(restore.confirm, [layout.config, layout.loader.parent], machine.created_folders)
