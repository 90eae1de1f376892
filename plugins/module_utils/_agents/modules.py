"""The work of dkg_adapter and dkg_health. An agent's own pair of modules are these for that agent alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._setup import libraries
from .._setup.module import COMMON_OPTIONS, Outcome, unpack
from .._shared.text import Json
from . import options
from .table import agent_named

if TYPE_CHECKING:
    from ansible.module_utils.basic import AnsibleModule

    from .._setup.resources import Adapter


def adapter_spec(name: str | None = None) -> Json:
    return {**COMMON_OPTIONS, **options.argument_spec(options.adapter_options(name))}


def health_spec(name: str | None = None) -> Json:
    return {**COMMON_OPTIONS, **options.argument_spec(options.health_options(name))}


def converge(module: AnsibleModule, name: str | None = None) -> Outcome:
    from .._setup.account import Account  # each import adds to the time of every run
    from .._setup.installer import Run
    from .._setup.release import Release

    agents = [
        {**one, "state": one["state"] or module.params["state"], "config": _unpacked(one["config"])}
        for one in _agents_in(module, name)
    ]
    run = Run(Account.current(module.params["user"]), Release.of(module.params["_payload"]), _adapter_of)
    packed = module.params.get("_knowledge")
    parcel = {"digest": module.params["_knowledge_digest"], "packed": packed} if packed else None
    outcomes = run.converge(
        agents, parcel, check_mode=module.check_mode, without_history=module.params.get("_no_history", ())
    )
    return _combined(agents, outcomes, name)


def report(module: AnsibleModule, name: str | None = None) -> Outcome:
    from .._node.advice import backup_check
    from .._setup.account import Account
    from .._setup.health import examine
    from .._setup.release import Release

    params = module.params
    agents = [{**one, "require": params["require"]} for one in _agents_in(module, name)]
    outcomes = examine(
        [(_adapter_of(one["name"]), one) for one in agents],
        Account.current(params["user"]),
        Release.of(params["_payload"]),
        backup_check,
        timeout=params["timeout"],
        check_mode=module.check_mode,
    )
    return _combined(agents, outcomes, name)


def _agents_in(module: AnsibleModule, name: str | None) -> list[Json]:
    libraries.provide(unpack(module.params["_libraries"]) or {})
    if name:
        return [{**module.params, "name": name}]
    for one in module.params["agents"]:
        if one["only_if_installed"] is None:
            one["only_if_installed"] = not agent_named(one["name"]).has_own_role
    return list(module.params["agents"])


def _adapter_of(name: str) -> type[Adapter]:
    return agent_named(name).adapter()


def _unpacked(config: Json) -> Json:
    return {**config, "bridge_token": unpack(config.get("bridge_token"))}


def _combined(agents: list[Json], outcomes: list[Outcome], name: str | None) -> Outcome:
    if name:
        return outcomes[0]
    results, diffs = [], []
    for one, outcome in zip(agents, outcomes):
        diffs += outcome.result.pop("diff", ())
        failure = {"failed": True, "msg": outcome.failure} if outcome.failure else {"failed": False}
        results.append({"agent": one["name"], "changed": False, **outcome.result, **failure})
    result = {
        "changed": any(one["changed"] for one in results),
        "agents": results,
        **({"diff": diffs} if diffs else {}),
    }
    warnings = dict.fromkeys(warning for outcome in outcomes for warning in outcome.warnings)
    failures = " ".join(dict.fromkeys(f"{one['agent']}: {one['msg']}" for one in results if one["failed"]))
    return Outcome(result, list(warnings), failures or None)
