"""hermes_health: does Hermes have its memory, does the node's chat reach it, and if not, what mends it?"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..._edit.json_document import DocumentError
from ..._engine.parallel import Deadline
from ..._engine.tree import Tree
from ..._health import account, drift, node_checks, unsent
from ..._health.checks import Check, Health, Skipped
from ..._health.flags import Install
from ..._health.installs import installed_in
from ..._health.loading import load_check
from ..._health.memory import MemoryCheck
from ..._health.python import recall_check, try_python
from ..._health.team import team_checks
from ..._install.registration import contains
from ..._node.advice import backup_check
from ..._runtime.errors import DkgError, Fault
from . import compatibility, env, interpreter, mode_b, registry, traces
from .config import PRIMARY, addresses_in
from .gateway import restart_advice
from .gateway_checks import GatewayChecks
from .layout import DEFAULT_PROFILE, Layout
from .machine import HermesAdapterFiles, Machine
from .settings import NAME, PROVIDER

_WELL_ROUTED = "The node sends its chat to a profile that is set up for it."


def examine(layout: Layout, *, timeout: float, hermes_python: str | None, load_release: bool) -> Health:
    deadline = Deadline(timeout)
    is_installed = drift.installed_check(HermesAdapterFiles.observe(layout))
    result = {
        "profile": layout.profile or DEFAULT_PROFILE,
        "provider": None,
        "restart_needed": False,
        "installed_in": _installed_in(layout),
        "unsent_turns": unsent.count(layout.unsent),
    }
    if not is_installed.ok:
        leftovers = drift.leftover_checks(is_installed, "provider", _leftover_faults(layout, is_installed))
        return Health([*leftovers, *_missing_agent(layout, hermes_python)], result=result)

    machine = Machine.observe(layout)
    installed = machine.installed
    machine = machine.with_hermes(
        interpreter.find(layout, hermes_python), addresses_in(installed.config_as_installed).get("gatewayUrl")
    )
    try:
        env.parse(machine.env)
    except DkgError as error:
        unreadable = Check.of("env", [Fault(str(error), f"Mend {layout.env}.")], "", means="drifted")
        return Health(
            [is_installed, unreadable, compatibility.version_check(machine)], result=result, install=Install(installed)
        )
    node = node_checks.NodeChecks(installed.node(), registry.AGENT_ID, deadline)
    memory = MemoryCheck(layout.account.home, installed.node(), deadline)
    gateway = GatewayChecks(machine, deadline)
    restart = _restart_check(machine)
    of_account, flags = account.examine(installed)
    trial = try_python([machine.hermes.python, "-ES"], deadline.left) if machine.hermes else None
    findings: list[Check | Skipped] = [
        is_installed,
        *_file_checks(machine),
        compatibility.version_check(machine),
        *_provider_checks(machine),
        *gateway.findings(),
        *mode_b.checks(installed, gateway),
        *node.findings({"enabled": True}, installed.playbook),
        node.judge("routing", node.record, lambda answer: _routing_faults(installed, answer), _WELL_ROUTED),
        unsent.rejected_check(installed),
        *of_account,
        memory.result(is_node_faulted=node.is_faulted),
        *team_checks(installed, deadline),
        restart,
        recall_check(layout.account.home, layout.config, trial),
        _override_check(machine, gateway.variables),
        unsent.check(layout.unsent, f"The next turn sends them, as does `{layout.command} dkg sync`."),
        *backup_check(installed.node().dkg_home),
        *load_check(installed, _try_release(machine) if load_release else []),  # last, as it outlasts the deadline
    ]
    pinned = machine.overlay.get(*PROVIDER)
    provider = machine.settings.get(*PROVIDER) if pinned is None else pinned
    result.update(provider=str(provider) if provider else None, restart_needed=not restart.ok)
    install = Install(installed, machine.hermes.version if machine.hermes else None, node.version, gateway.variables)
    return Health(findings, is_running=gateway.is_running, result=result, flags=flags, install=install)


def _try_release(machine: Machine) -> list[Fault]:
    if machine.hermes is None:
        return []
    from ..._health.trial import run_trials  # each import adds to the time of every run
    from .trial import trial_of

    is_provider = (machine.installed.config or {}).get("memory_mode") != "tools-only"
    return run_trials(machine.installed, [trial_of(machine.hermes, machine.layout, is_provider=is_provider)])


def _missing_agent(layout: Layout, hermes_python: str | None) -> list[Skipped]:
    with suppress(DkgError):  # a hermes_python that is not there must not stop a removal
        if interpreter.find(layout, hermes_python):
            return []
    return [compatibility.NO_AGENT]


def _leftover_faults(layout: Layout, is_installed: Check) -> list[Fault]:
    """A clone, or files from a backup, carry our edits. A disconnected profile keeps its key."""
    if is_installed.means == "drifted" or not traces.may_be_in(layout):
        return []
    machine = Machine.observe(layout)
    is_hooked = is_installed.means == "disconnected" and machine.settings.get(*PROVIDER) == NAME
    edited = [layout.settings] if is_hooked and not machine.overlay.manager else machine.stray_edits
    return [Fault(f"{path} still carries our edit.", machine.installed.rerun) for path in edited]


def _installed_in(layout: Layout) -> list[str]:
    """A clone of a profile carries our edits, though none of our files."""
    roots = (layout.root, layout.account.home / ".hermes")
    usual = [folder for root in roots for folder in (root, *sorted(root.glob("profiles/*")))]
    found = installed_in(layout, usual)
    others = (Layout(layout.account, folder) for folder in dict.fromkeys(usual) if str(folder) not in found)
    return found + [str(one.agent_dir) for one in others if traces.may_be_in(one) and Machine.observe(one).stray_edits]


def _file_checks(machine: Machine) -> Iterator[Check]:
    installed = machine.installed
    tree = Tree(installed.tree)
    for place in machine.places.values():
        tree.update(place.tree)
    if env.is_exposed(machine.env) and env.holds_our_key(machine.env, installed.state.part("env")):
        exposed = [Fault(f"{machine.env.path} holds the gateway's key, and others can read it.", installed.rerun)]
    else:
        exposed = []
    yield drift.config_check(installed)
    yield drift.files_check(installed, tree)
    yield drift.modes_check(installed, tree, more=exposed)
    yield from drift.skill_check(installed, machine.layout.skill)


def _provider_checks(machine: Machine) -> Iterator[Check]:
    current, overlay, rerun = machine.settings, machine.overlay, machine.installed.rerun
    mode = machine.installed.config_as_installed.get("memory_mode", PRIMARY)
    path, provider = current.file.path, current.get(*PROVIDER)
    outside = list(overlay.faults(current, mode))
    if compatibility.is_strict(machine) and (repeat := compatibility.repeated_key(machine)):
        outside.append(repeat)
    faults = []
    if isinstance(current.parsed, DocumentError):
        faults.append(Fault(f"Hermes ignores all of {path}: {current.parsed}.", rerun))
    elif not overlay.is_loaded(current, mode):
        if overlay.manager:
            outside.append(overlay.managed_fault(mode))
        wrong = (
            f"selects {provider or 'no memory provider'}, not dkg" if mode == PRIMARY else "does not enable the plugin"
        )
        faults.append(Fault(f"{path} {wrong}.", rerun))
    well = "The provider in force is dkg." if mode == PRIMARY else "The plugin is enabled, for its tools alone."
    if outside and not isinstance(current.parsed, DocumentError):  # no run of ours can mend these
        yield Check.of("provider", outside, well)
    else:
        yield Check.of("provider", faults, well, means="drifted")


def _routing_faults(installed: HermesAdapterFiles, answer: dict[str, Any]) -> Iterator[Fault]:
    record, layout = answer.get("integration"), installed.layout
    home = registry.home_in(record)
    if not contains(record, {"enabled": True}):
        return  # the registration check says so
    if home == str(layout.agent_dir):
        if not contains(record, {"transport": registry.transport(installed.config_as_installed)}):
            yield Fault("The node has another address for this profile's gateway.", installed.rerun)
    elif not (isinstance(home, str) and os.path.exists(Layout(layout.account, Path(home)).state)):
        yield Fault("The node's Hermes record names no profile that is set up.", installed.rerun)


def _restart_check(machine: Machine) -> Check:
    """Advice, so that an upgrade passes a rollout's gate. A gateway that cannot work fails its own checks."""
    is_old = machine.gateway and machine.gateway.predates(machine.installed.state.text("restartAfter"))
    fix = restart_advice(machine.gateway_layout)
    fault = Fault("The gateway started before the last change to the plugin or .env.", fix)
    return Check.of("restart", [fault] if is_old else [], "No gateway needs a restart.", means=None)


def _override_check(machine: Machine, variables: dict[str, str]) -> Check:
    faults = [
        Fault(f"{name} in {machine.env.path} cannot open {key}.", f"Delete that line, or set hermes_adapter_{key}.")
        for name, key in Install(machine.installed, variables=variables).ignored_variables.items()
    ]
    return Check.of("overrides", faults, "Nothing in .env tries to open a guard.", means=None)
