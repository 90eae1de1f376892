"""hermes_adapter: look at the profile, make the plan for the wanted state, and hand it to the executor."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Union

from ..._engine import redaction
from ..._engine.steps import Plan
from ..._health import unsent
from ..._install.adapter import AgentAdapter, Observed
from ..._install.policy import reopened
from ..._runtime.errors import DkgError
from . import mode_b, ports, registry, release, uninstall
from .api_server import WantedApiServer
from .config import addresses_in, wanted_bridge, wanted_config
from .gateway import restart_advice
from .install import SetupPlanner
from .layout import Layout
from .machine import HermesAdapterFiles, Machine
from .provider_selection import Goal, ProviderSelection

_NOTHING_DONE = {
    "provider_swap": None,
    "backup_path": None,
    "gateway_url": None,
    "restore": "noop",
    "restart_needed": False,
}


@dataclass
class Adapter(AgentAdapter[Union[Machine, HermesAdapterFiles]]):
    agent_id = registry.AGENT_ID

    layout: Layout
    preserve_provider: bool = False
    restore_provider: bool = False
    shares_machine: bool = False
    mode_b_option: Mapping[str, Any] = field(default_factory=dict)
    _new_key: str = field(default_factory=lambda: secrets.token_urlsafe(32), init=False, repr=False)

    def observe(self) -> Observed[Machine | HermesAdapterFiles]:
        """A removal with none of our files left to remove needs only the node."""
        if self.state == "present":
            redaction.remember(self._new_key)
            can_see_peers = mode_b.needs_to_see_peers(self.mode_b_option) and mode_b.can_see_peers()
            machine = Machine.observe(self.layout)
            machine = replace(machine, other_ports=ports.of_other_profiles(self.layout), can_see_peers=can_see_peers)
        elif self.layout.may_hold_our_files() and (machine := Machine.observe(self.layout)).has_our_files:
            if self.state == "absent":
                machine = replace(machine, unsent_notes=list(unsent.removal_notes(self.layout.unsent)))
        else:
            installed = HermesAdapterFiles.observe(self.layout)
            return self.with_node(installed, installed)
        return self.with_node(machine, machine.installed)

    def plan(self, observed: Observed[Machine | HermesAdapterFiles]) -> Plan:
        machine = observed.machine
        if isinstance(machine, HermesAdapterFiles):  # an earlier removal may not have reached the node
            steps = list(registry.deregister(observed.registration, machine)) if observed.registration else []
            return Plan(steps, result={**_NOTHING_DONE, "status": "absent"})
        plan = (
            self._plan_present(machine, observed) if self.state == "present" else self._plan_removal(machine, observed)
        )
        plan.steps[:0] = machine.agent_folder.tidy_up()
        plan.result = {**_NOTHING_DONE, **plan.result}
        if plan.steps and plan.result["restart_needed"]:
            plan.notes.append(f"The running gateway has not seen this change. {restart_advice(self.layout)}")
        return plan

    def _plan_present(self, machine: Machine, observed: Observed[Any]) -> Plan:
        node = observed.node
        on_host = machine.installed.config_in_force
        addresses = addresses_in(self.config), addresses_in(on_host)
        api_server = WantedApiServer(machine, *addresses, self._new_key, self.shares_machine)
        bridge = wanted_bridge(*addresses, api_server.url)
        config = wanted_config(self.config, on_host, node, self.layout.account, bridge)
        server = mode_b.wanted_settings(self.mode_b_option, api_server)
        unpacked = release.lay_out(self.payload, self.layout, config["memory_mode"], with_hook=server is not None)
        install = SetupPlanner(machine, node, config, api_server, server, *unpacked, observed.now, self.origin)
        if self.preserve_provider and install.selection.replaced:
            raise DkgError(
                f"{self.layout.settings} selects the memory provider {install.selection.replaced}, and "
                "preserve_provider is true. Nothing was changed. Set it to false, or memory_mode to tools-only."
            )
        plan = install.plan()
        if registration := observed.registration:
            plan.steps += registry.register(registration, machine.installed, config)
        plan.problems += self.node_problems(node)
        plan.notes += reopened(self.config, on_host, self.layout.connection.role)
        return plan

    def _plan_removal(self, machine: Machine, observed: Observed[Any]) -> Plan:
        is_absent = self.state == "absent"
        selection = ProviderSelection(
            machine, Goal.RESTORE if is_absent or self.restore_provider else Goal.WITHHOLD, observed.now
        )
        registration = observed.registration
        deregistration = list(registry.deregister(registration, machine.installed)) if registration else []
        plan = (uninstall.remove if is_absent else uninstall.disconnect)(selection, deregistration)
        plan.result["status"] = self.state
        return plan
