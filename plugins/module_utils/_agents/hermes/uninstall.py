"""The plans for `disconnected` and `absent`: config.yaml lets go of us, then the node, and only then do files go."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._engine import file_steps
from ..._engine.steps import Plan, Step
from ..._health import unsent
from . import env
from .provider_selection import Election
from .settings import NAME, PROVIDER


def disconnect(election: Election, deregistration: Sequence[Step]) -> Plan:
    installed = election.machine.installed
    steps = [
        *(installed.amend_state(installed.state.stored, election.record) if election.method != "noop" else ()),
        *election.steps(),
        *deregistration,
        *installed.mark_disconnected(**election.final_record),
    ]
    return _plan(election, steps, list(_notes(election)))


def remove(election: Election, deregistration: Sequence[Step]) -> Plan:
    machine = election.machine
    layout, installed = machine.layout, machine.installed
    steps = [*election.steps(), *deregistration, *env.take_back(machine.env, installed.state.part("env"))]
    for place in machine.places.values():
        steps += (Step(step.summary, [election.confirm, *step.actions]) for step in place.uninstall())
    config = [] if installed.has_foreign_config or layout.config not in installed.tree else [layout.config]
    if installed.exists:
        steps.append(installed.delete(election.confirm, config, machine.created_folders))
    else:
        steps += map(file_steps.remove, config)
    if steps:
        machine.surroundings.require_writable()
    notes = [*_notes(election), *unsent.removal_notes(layout.unsent)]
    if installed.has_foreign_config:
        notes.append(f"{layout.config} is not ours, and was left alone.")
    if not installed.state.stored and env.KEY.encode() in (machine.env.content or b""):
        notes.append(f"The state is lost, so {env.KEY} stays in {layout.env}. Delete it to switch the API server off.")
    return _plan(election, steps, notes)


def _plan(election: Election, steps: list[Step], notes: list[str]) -> Plan:
    machine = election.machine
    result = {
        "restore": election.method,
        "backup_path": str(machine.backup.path) if machine.backup.path else None,
        "restart_needed": bool(steps and machine.gateway),
    }
    return Plan(steps, notes=notes if steps else [], result=result)


def _notes(election: Election) -> Iterator[str]:
    machine = election.machine
    prior, provider = machine.installed.state.prior_provider, machine.settings.get(*PROVIDER)
    was_elected = prior or machine.installed.state.part("undo").get("provider")
    if was_elected and provider and provider not in (NAME, prior):
        yield f"The developer has since chosen the memory provider {provider}, which stays."
    if machine.overlay.get(*PROVIDER) == NAME:
        yield f"The administrator's overlay in {machine.overlay.folder} still elects dkg."
    if election.is_left_to_owner and provider == NAME:
        yield "This Hermes is managed by a package manager, whose configuration still elects dkg."
