"""An agent's dkg.json on the controller: rendered from the variables, and checked before any host is touched."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import missing_required_lib
from ansible.module_utils.common import validation

from ..module_utils._agents.table import AGENTS, BRIDGE_SHORTHANDS
from ..module_utils._shared.disk import load_object
from ..module_utils._shared.errors import DkgError
from ..module_utils._shared.ownership import MANAGED_BY
from ..module_utils._shared.text import Json
from ._from_text import as_dict, as_list, is_set
from ._team.inventory import team_graphs
from ._variables import ROLES, Variables

# Imported here, once, rather than in each host's fork.
try:
    from jsonschema import Draft202012Validator
except ImportError:
    HAS_JSONSCHEMA = False
else:
    HAS_JSONSCHEMA = True


def config_schema(name: str) -> Json:
    agent = AGENTS[name]
    keys = {key: {"description": one.kind.must_be, **one.kind.schema} for key, one in agent.keys.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"dkg.json of the {agent.title} adapter",
        "description": "Made by `make docs`. Keys that the developer adds on the host are kept and ignored.",
        "type": "object",
        "required": ["managedBy"],
        "properties": {"managedBy": {"description": MANAGED_BY, "const": MANAGED_BY}, **keys},
    }


def rendered_config(variables: Variables, agent: str) -> Json:
    """The role's template or the user's, and ROLE_config over it. `variables` are those of `for_agent`."""
    role, values = f"{agent}_adapter", _values(variables, agent)
    folder = next(filter(Path.exists, (ROLES / role, ROLES / "dkg_adapter")))
    named = {f"{role}_{key}": value for key, value in values.items()}
    search_path = [str(folder), *variables.get("ansible_search_path", ())]
    variables = variables.replacing(**named, __dkg_settings=values, ansible_search_path=search_path)
    if template := variables.get(f"{role}_config_template"):
        base = variables.evaluate(
            "lookup('ansible.builtin.template', __dkg_file)", __dkg_file=_found(variables, template)
        )
    else:
        base = variables.render(folder / "templates" / "dkg.json.j2")
    config = load_object(base.encode()) if isinstance(base, str) else base
    if not isinstance(config, dict):
        raise DkgError(f"{role}_config_template must give a JSON object.")
    config = {**config, **as_dict(variables.get(f"{role}_config"), f"{role}_config")}
    # A template does not escape the policy by leaving a key out, nor a limit that may be newer than it.
    policy, settings = variables.policy_of(agent), AGENTS[agent].keys
    binding = (key for key in values if key in policy or settings[key].version_added != "1.0.0")
    return config | {key: values[key] for key in binding if not is_set(config.get(key))}


def checked_config(config: object, agent: str) -> Json:
    """The keys that are set. A refusal never quotes a value, as jsonschema's own messages do: it may be the token."""
    role, schema = f"{agent}_adapter", config_schema(agent)
    if not HAS_JSONSCHEMA:
        raise DkgError(missing_required_lib("jsonschema", reason="on the controller"))
    if isinstance(config, str):
        config = load_object(config.encode())
    if not isinstance(config, Mapping):
        raise DkgError(f"config must be a dictionary, or a JSON object. Check {role}_config_template.")

    rules, trimmed = (
        schema["properties"],
        {key: one.strip() if isinstance(one, str) else one for key, one in config.items()},
    )
    given = {
        key: _converted(one, rules.get(key, {}).get("type"), f"{role}_{key}")
        for key, one in trimmed.items()
        if is_set(one)
    }
    errors = Draft202012Validator(schema).iter_errors({**given, "managedBy": MANAGED_BY})
    wrong = sorted({error.path[0] for error in errors})
    complaints = [f"{role}_{key} (config.{key}) must be {rules[key]['description']}." for key in wrong]
    complaints += [f"config has no key {key}; its keys are {', '.join(rules)}." for key in given if key not in rules]
    if complaints:
        raise DkgError(" ".join(complaints))
    given.pop("managedBy", None)
    return _in_stored_form(given)


def _in_stored_form(config: Json) -> Json:
    """Without Hermes' short forms and its synonym."""
    if addresses := {name: config.pop(key) for key, name in BRIDGE_SHORTHANDS.items() if key in config}:
        config["bridge"] = {**config.get("bridge", {}), **addresses}
    return {**config, "memory_mode": "provider"} if config.get("memory_mode") == "primary" else config


def _values(variables: Variables, agent: str) -> Json:
    """For each key: the role's variable, else dkg_agent_policy, else dkg_policy."""
    policy, own = (
        variables.policy_of(agent),
        {key: variables.get(f"{agent}_adapter_{key}") for key in AGENTS[agent].keys},
    )
    values = {key: value if is_set(value) else policy.get(key) for key, value in own.items()}
    stated = {key: one.default for key, one in AGENTS[agent].keys.items() if one.states_default}
    values |= {key: default for key, default in stated.items() if values[key] is None}
    if values["team_graphs"] is None:
        values["team_graphs"] = team_graphs(variables)
    return dict(json.loads(json.dumps(values, default=str)))  # YAML reads an unquoted 2026-12-25 as a date


def _found(variables: Variables, template: str) -> str:
    """The user's folders come first, or the role's own dkg.json.j2 would win over one of that name."""
    folders = (Path(variables.get("playbook_dir")), Path.cwd())
    paths = (folder / below / template for folder in folders for below in ("templates", ""))
    return next((str(path) for path in paths if path.exists()), template)


def _converted(value: Any, kind: object, name: str) -> Any:
    """As Ansible converts an option, since `-e` and INI inventories give only text. The schema judges the rest."""
    kinds = kind if isinstance(kind, list) else [kind]
    with suppress(TypeError):
        if "boolean" in kinds:
            return validation.check_type_bool(value)
    if isinstance(value, str) and "array" in kinds:
        return as_list(value, name)
    if isinstance(value, str) and "object" in kinds:
        return as_dict(value, name)
    return str(value) if kind == "string" and isinstance(value, int) and not isinstance(value, bool) else value
