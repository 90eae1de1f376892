"""hermes_adapter: look at the profile, make the plan for the wanted state, and hand it to the executor."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Union

from ..._engine import redaction
from ..._engine.steps import Plan
from ..._health import unsent
from ..._install.adapter import AgentAdapter, Observed
from ..._install.policy import policy_notes
from ..._runtime.errors import DkgError
from . import compatibility, env, interpreter, mode_b, ports, registry, release, traces, uninstall
from .api_server import WantedApiServer
from .config import addresses_in, wanted_bridge, wanted_config
from .gateway import restart_advice
from .install import SetupPlanner
from .layout import Layout
from .machine import HermesAdapterFiles, Machine
from .provider_selection import Goal, ProviderSelection
from .shared_gateway import SharedGateway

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
    hermes_python: str | None = None
    mode_b_option: Mapping[str, Any] = field(default_factory=dict)
    _new_key: str = field(default_factory=env.new_key, init=False, repr=False)

    def observe(self) -> Observed[Machine | HermesAdapterFiles]:
        """A removal with none of our files left to remove needs only the node."""
        if self.state == "present":
            redaction.remember(self._new_key)
            can_see_peers = mode_b.needs_to_see_peers(self.mode_b_option) and mode_b.can_see_peers()
            machine = Machine.observe(self.layout)
            other_ports = ports.of_other_profiles(self.layout, self._is_served)
            machine = replace(machine, other_ports=other_ports, can_see_peers=can_see_peers)
        elif self._may_be_there() and (machine := Machine.observe(self.layout)).has_our_files:
            if self.state == "absent":
                machine = replace(machine, unsent_notes=list(unsent.removal_notes(self.layout.unsent)))
        else:
            installed = HermesAdapterFiles.observe(self.layout)
            return self.with_node(installed, installed)
        machine = machine if self.state == "absent" else replace(machine, sweep=mode_b.observe_sweep(self.layout))
        machine = machine.with_hermes(self._hermes, addresses_in(self.config).get("gatewayUrl"))
        return self.with_node(machine, machine.installed)

    def _may_be_there(self) -> bool:
        return self.layout.may_hold_our_files() or traces.may_be_in(self.layout)

    @cached_property
    def _hermes(self) -> interpreter.Installation | None:
        """No state needs it to be there."""
        with suppress(DkgError):  # health says what is wrong with hermes_python
            return interpreter.find(self.layout, self.hermes_python)
        return None

    def _is_served(self, profile_dir: Path) -> bool:
        return SharedGateway.observe(Layout(self.layout.account, profile_dir), self._hermes) is not None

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
            advice = restart_advice(machine.gateway_layout)
            plan.notes.append(f"The running gateway has not seen this change. {advice}")
        plan.steps[:0] = machine.sweep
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
        if repeat := compatibility.repeated_key(machine):
            if compatibility.is_strict(machine):
                raise DkgError(f"{repeat.detail} Nothing was changed. {repeat.fix}")
            plan.notes += [" ".join(repeat)] if plan.steps else []
        plan.problems += mode_b.obstacles(self.mode_b_option, machine)
        if registration := observed.registration:
            plan.steps += registry.register(registration, machine.installed, config)
            plan.notes += [" ".join(fault) for fault in api_server.chat_obstacles() if plan.steps]
        plan.problems += self.node_problems(node)
        plan.notes += policy_notes(self.config, machine.installed, self.origin)
        return plan

    def _plan_removal(self, machine: Machine, observed: Observed[Any]) -> Plan:
        is_absent = self.state == "absent" or not machine.has_own_files  # there is nothing to keep disconnected
        selection = ProviderSelection(
            machine, Goal.RESTORE if is_absent or self.restore_provider else Goal.WITHHOLD, observed.now
        )
        registration = observed.registration
        deregistration = list(registry.deregister(registration, machine.installed)) if registration else []
        plan = (uninstall.remove if is_absent else uninstall.disconnect)(selection, deregistration)
        plan.result["status"] = "absent" if is_absent else self.state
        return plan
