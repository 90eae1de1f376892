"""prime_adapter: look at the machine, make the plan for the wanted state, and hand it to the executor."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .. import _clock, _node_api
from .._errors import FleetError
from .._executor import converge
from .._json_list import JsonList
from .._node_access import NodeAccess, find_node
from .._registration import Registration
from .._steps import Plan
from . import agent, registry, sessions, uninstall
from .config import wanted_config
from .install import Install
from .layout import Layout
from .machine import Machine
from .release import Release
from .restore import Restore

_AGENT_TIMEOUT_SECONDS = 6


@dataclass
class Adapter:
    layout: Layout
    state: str
    config: Mapping[str, Any]
    payload: Mapping[str, Mapping[str, str]]
    preserve_settings: bool
    register_with_node: bool
    _registration: Registration | None = field(default=None, init=False)

    def converge(self, *, check_mode: bool) -> Plan:
        plan = converge(self.layout.agent_dir, self._plan, check_mode=check_mode)
        if self.state == "present":
            found = agent.find_agent(self.layout.account.home, _AGENT_TIMEOUT_SECONDS)
            if found and found.problem:
                plan.problems.append(f"{found.problem} {agent.FIX}")
            plan.notes += self.layout.notes
            plan.result["status"] = "degraded" if plan.problems else "configured"
        elif plan.steps or plan.result["status"] == "disconnected":  # else there was nothing to tell the node
            plan.problems += self._registration.unfinished_removal() if self._registration else []
        if plan.steps and plan.result["reload_needed"]:
            running = ", ".join(plan.result["reload_needed"])
            plan.notes.append(f"These sessions keep the old code until the developer types /reload in them: {running}.")
        return plan

    def _plan(self) -> Plan:
        machine = Machine.observe(self.layout)
        if self.preserve_settings:
            _refuse_other_adapters(machine)
        installed = machine.installed
        node = find_node(
            self.layout.account, self.config, installed.config_in_force, confirmed_url=installed.state.confirmed_url
        )
        plan = self._plan_present(machine, node) if self.state == "present" else self._plan_removal(machine, node)
        plan.steps[:0] = machine.tidy_up()
        return plan

    def _plan_present(self, machine: Machine, node: NodeAccess) -> Plan:
        config = wanted_config(self.config, machine.installed.config_in_force, node, self.layout.account)
        release = Release.unpack(self.payload, self.layout)
        plan = Install(machine, release, node, config, _clock.now()).plan()
        if registration := self._ask_node(node):
            plan.steps += registry.register(registration, machine.installed, config["memory_mode"])
            plan.problems += registration.problems
        elif node.token is None:
            plan.problems.append(str(_node_api.no_token(node)))
        plan.result.update(restore="noop", reload_needed=_sessions_not_on(release.digest, machine))
        return plan

    def _plan_removal(self, machine: Machine, node: NodeAccess) -> Plan:
        installed, restore = machine.installed, Restore(machine, _clock.now())
        plan = Plan(list(restore.steps()))
        if registration := self._ask_node(node):
            plan.steps += registry.deregister(registration, installed)
        if self.state == "absent":
            installed.refuse_foreign_config()
            plan.steps += uninstall.delete_files(machine, restore)
            if machine.unsent_turns:
                plan.notes.append(
                    f"{machine.unsent_turns} unsent turn(s) are kept in {self.layout.unsent}. "
                    "They reach the node once the adapter is back; delete that folder to discard them."
                )
        else:
            plan.steps += uninstall.mark_disconnected(machine)
        plan.result.update(
            status=self.state if installed.exists else "absent",
            restore=restore.method,
            backup_path=str(machine.backup_path) if machine.backup_path and installed.exists else None,
            reload_needed=_sessions_not_on(None, machine),
        )
        return plan

    def _ask_node(self, node: NodeAccess) -> Registration | None:
        """Once in a run, so that a node that hangs is waited for once."""
        if self.register_with_node and self._registration is None:
            self._registration = Registration.observe(node, registry.AGENT_ID)
        return self._registration


def _refuse_other_adapters(machine: Machine) -> None:
    entries, parsed = machine.installed.entries, machine.settings.parsed
    for item in parsed.items if isinstance(parsed, JsonList) else ():
        if entries.is_adapter(item) and not entries.is_ours(item):
            raise FleetError(
                f"{machine.layout.settings} lists another DKG adapter, {item}, and preserve_settings is true. "
                "Nothing was changed. Remove that entry, or set preserve_settings to false."
            )


def _sessions_not_on(release: str | None, machine: Machine) -> list[str]:
    running = sessions.listed(machine.installed.descriptors)
    return [session.session_id for session in running if release is None or session.release != release]
