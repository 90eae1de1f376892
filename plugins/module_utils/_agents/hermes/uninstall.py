"""The plans for `disconnected` and `absent`: config.yaml lets go of us, then the node, and only then do files go."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._engine import file_steps
from ..._engine.steps import Plan, Step
from . import env
from .provider_selection import ProviderSelection
from .settings import NAME, PROVIDER


def disconnect(selection: ProviderSelection, deregistration: Sequence[Step]) -> Plan:
    installed = selection.machine.installed
    steps = [
        *(installed.amend_state(installed.state.stored, selection.record) if selection.method != "noop" else ()),
        *selection.steps(),
        *deregistration,
        *installed.mark_disconnected(**selection.final_record),
    ]
    return _plan(selection, steps, list(_notes(selection)))


def remove(selection: ProviderSelection, deregistration: Sequence[Step]) -> Plan:
    machine = selection.machine
    layout, installed = machine.layout, machine.installed
    steps = [*selection.steps(), *deregistration, *env.take_back(machine.env, installed.state.part("env"))]
    for place in machine.places.values():
        steps += (Step(step.summary, [selection.confirm, *step.actions]) for step in place.uninstall())
    config = [] if installed.has_foreign_config or layout.config not in installed.tree else [layout.config]
    if installed.exists:
        steps.append(installed.delete(selection.confirm, config, machine.created_folders))
    else:
        steps += map(file_steps.remove, config)
    if steps:
        machine.agent_folder.require_writable()
    notes = [*_notes(selection), *machine.unsent_notes]
    if installed.has_foreign_config:
        notes.append(f"{layout.config} is not ours, and was left alone.")
    if not (installed.state.stored or installed.state.part("env")) and env.KEY.encode() in (machine.env.content or b""):
        notes.append(
            f"{env.KEY} stays in {layout.env}, since no record says that it is ours. "
            "Delete it to switch the API server off."
        )
    if not installed.state.stored and selection.method == "surgical" and selection.latest_choice:
        notes.append(
            f"{layout.agent_dir} has no record of its own. The memory provider {selection.latest_choice} comes back "
            "from its backup, or from the profile that it was cloned from."
        )
    return _plan(selection, steps, notes)


def _plan(selection: ProviderSelection, steps: list[Step], notes: list[str]) -> Plan:
    machine = selection.machine
    backup = machine.first_backup or machine.backup.path
    result = {
        "restore": selection.method,
        "backup_path": str(backup) if backup else None,
        "restart_needed": bool(steps and machine.gateway),
    }
    return Plan(steps, notes=notes if steps else [], result=result)


def _notes(selection: ProviderSelection) -> Iterator[str]:
    machine = selection.machine
    prior, provider = selection.latest_choice, machine.settings.get(*PROVIDER)
    was_selected = prior or machine.installed.state.part("undo").get("provider")
    if was_selected and provider and provider not in (NAME, prior):
        yield f"The developer has since chosen the memory provider {provider}, which stays."
    if machine.overlay.get(*PROVIDER) == NAME:
        yield f"The administrator's overlay in {machine.overlay.folder} still selects dkg."
    if selection.is_left_to_owner and provider == NAME:
        yield "This Hermes is managed by a package manager, whose configuration still selects dkg."
