"""The plan for `present`: the snapshot, the backup, our files, and only then the developer's two."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from ..._engine import file_steps
from ..._engine.steps import Plan, Step
from ..._install import displaced
from ..._install.displaced import Displaced
from ..._install.receipt import Origin
from ..._install.release import Release
from ..._runtime.clock import iso_stamp
from ..._runtime.errors import DkgError, Fault
from ..._runtime.node.address import NodeAccess
from . import env
from .api_server import REMOTE_ADVICE, WantedApiServer
from .config import PRIMARY
from .machine import Machine
from .provider_selection import Goal, ProviderSelection


@dataclass(frozen=True)
class SetupPlanner:
    machine: Machine
    node: NodeAccess
    config: Mapping[str, Any]
    api_server: WantedApiServer
    mode_b: Mapping[str, Any] | None
    release: Release
    files: Mapping[Path, Mapping[Path, bytes]]  # for each of our places
    now: datetime
    origin: Origin

    def plan(self) -> Plan:
        machine, installed, selection = self.machine, self.machine.installed, self.selection
        installed.refuse_to_install_over(self.node)
        if self._obstacle_at(machine.layout.plugin):
            raise DkgError(
                f"Cannot install the plugin: {self._obstacle_at(machine.layout.plugin)}. Nothing was changed. "
                "Clear that place and run again."
            )
        placed = {path: content for files in self._placeable.values() for path, content in files.items()}
        steps = [
            *installed.record_intent({**self._state, **selection.record}, machine.missing_folders),
            *selection.back_up(),
            *installed.place(self.config, self.release, placed, self.origin),
            *self._fill_places,
            *self._env_steps,
            *selection.steps(),
            *installed.amend_state({**self._state, **selection.record}, selection.final_record),
            *self.release.clear_others(installed.tree),
        ]
        if steps:
            machine.agent_folder.require_writable()
        plan = Plan(steps, [" ".join(fault) for fault in self._faults()], list(self._notes()), self._result())
        return displaced.report(plan, self._displaced())

    def _displaced(self) -> Iterator[Displaced]:
        machine, selection = self.machine, self.selection
        if selection.replaced and selection.method != "noop":
            yield Displaced(machine.layout.settings, "memory.provider", selection.replaced)
        if self.api_server.changes:
            yield from env.displaced_by(machine.env, self.api_server.changes, machine.installed.state.part("env"))

    @cached_property
    def selection(self) -> ProviderSelection:
        return ProviderSelection(
            self.machine, Goal.SELECT if self.config["memory_mode"] == PRIMARY else Goal.TOOLS_ONLY, self.now
        )

    @cached_property
    def _placeable(self) -> dict[Path, Mapping[Path, bytes]]:
        return {root: files for root, files in self.files.items() if not self._obstacle_at(root)}

    def _obstacle_at(self, root: Path) -> str | None:
        place = self.machine.places[root]
        if place.is_in_the_way_of(self.files[root]):
            return f"{root} holds something that is not ours"
        return None if place.listed else self.machine.obstacles[root]

    @cached_property
    def _fill_places(self) -> list[Step]:
        unwanted = (place for root, place in self.machine.places.items() if root not in self.files)
        steps = [step for place in unwanted for step in place.uninstall()]
        for root, files in self._placeable.items():
            parent = [file_steps.create_folder(root.parent)] if root.parent in self.machine.missing_folders else []
            steps += file_steps.merged(f"install {root}", [*parent, *self.machine.places[root].install(files, {})])
        return steps

    @cached_property
    def _env_record(self) -> dict[str, Any]:
        earlier = self.machine.installed.state.part("env")
        return (
            env.record_for(self.machine.env, self.api_server.changes, earlier) if self.api_server.is_local else earlier
        )

    @cached_property
    def _env_steps(self) -> list[Step]:
        may_add = self._env_record and self.api_server.may_have_key
        additions = env.add(self.machine.env, self.api_server.changes, self._env_record) if may_add else ()
        return [*self._env_removals, *additions]

    @cached_property
    def _env_removals(self) -> list[Step]:
        file, record = self.machine.env, self.api_server.unwanted
        return list(env.take_back(file, record)) if env.without_ours(file, record) != env.parse(file) else []

    @cached_property
    def _state(self) -> dict[str, Any]:
        layout, old = self.machine.layout, self.machine.installed.state
        on_the_way = {folder for root in self._placeable for folder in root.parents}
        created = [*self.machine.created_folders, *on_the_way.intersection(self.machine.missing_folders)]
        profile = {
            **({"profileName": layout.profile} if layout.profile else {}),
            "hermesHome": str(layout.agent_dir),
            "configPath": str(layout.settings),
            "stateDir": str(layout.state_dir),
            "memoryMode": self.config["memory_mode"],
        }
        is_enabling = self.selection.goal is Goal.TOOLS_ONLY and self.selection.method != "noop"
        is_starting = self.mode_b and (self.mode_b["port"] != old.part("modeB").get("port") or old.is_disconnected)
        needs_restart = self._fill_places or self.api_server.changes or self._env_removals or is_enabling or is_starting
        return {
            **old.configured(layout.account.home, self.node, created, self.now),
            "profile": profile,
            "contextGraph": self.config["context_graph"],
            "memoryAssertion": self.config["memory_assertion"],
            "bridge": self.config["bridge"],
            "apiServerKeyConfigured": self.api_server.has_key,
            "restartAfter": iso_stamp(self.now) if needs_restart else old.text("restartAfter"),
            "env": self._env_record,
            **({"modeB": self.mode_b} if self.mode_b else {}),
        }

    def _faults(self) -> Iterator[Fault]:
        machine, mode = self.machine, self.config["memory_mode"]
        yield from machine.overlay.faults(machine.settings, mode)
        if machine.overlay.manager and not machine.overlay.is_loaded(machine.settings, mode):
            yield machine.overlay.managed_fault(mode)
        yield from self.api_server.faults()
        for root in self.files.keys() - self._placeable.keys():
            yield Fault(f"{root} was not installed, because {self._obstacle_at(root)}.", "Mend that and run again.")

    def _notes(self) -> Iterator[str]:
        if self.api_server.url and not self.api_server.is_local:
            yield REMOTE_ADVICE
        if self.api_server.given.get("gatewayUrl") not in (None, self.api_server.url):
            yield f"gateway_url is not used: a shared gateway serves this profile, at {self.api_server.url}."
        if self.config["memory_mode"] != PRIMARY and not self.api_server.may_have_key and self._fill_places:
            yield "This shared gateway loads only the default profile's plugins, so that one must be tools-only too."
        if self.machine.active_profile and not self.machine.installed.exists:
            active = self.machine.active_profile
            yield f"A plain `hermes` uses the profile {active}. List it in hermes_adapter_profiles to connect it too."

    def _result(self) -> dict[str, Any]:
        gateway, selection = self.machine.gateway, self.selection
        is_swapped = selection.goal is Goal.SELECT and "priorMemoryProvider" in selection.record
        prior = selection.latest_choice if is_swapped else None
        backup_path = str(selection.backup_path) if selection.backup_path else None
        swap = {"previous_provider": prior, "backup_path": backup_path} if prior else None
        return {
            "provider_swap": swap,
            "backup_path": str(self.machine.first_backup) if self.machine.first_backup else backup_path,
            "gateway_url": self.api_server.url,
            "restore": "noop",
            "restart_needed": gateway is not None and gateway.predates(self._state["restartAfter"]),
        }
