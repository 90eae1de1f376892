"""The keys of an agent's dkg.json, as the variables want them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..module_utils._runtime.errors import DkgError
from ._from_text import as_dict, is_set
from ._policy import binding_keys, keys_of
from ._team.inventory import team_graphs
from ._variables import Variables


def config(variables: Variables, agent: str) -> dict[str, Any]:
    """The user's template or else the role's variables, and ROLE_config over either."""
    variables, role = variables.with_policy(), f"{agent}_adapter"
    template = variables.get(f"{role}_config_template")
    overrides = as_dict(variables.get(f"{role}_config"), f"{role}_config")
    base = _rendered(variables, template) if template else config_variables(variables, agent)
    if not isinstance(base, dict):
        raise DkgError(f"{role}_config_template must give a dictionary.")
    wanted = {**base, **overrides}
    if template or overrides:
        unset = [key for key in binding_keys(agent, variables.policy) if not is_set(wanted.get(key))]
        wanted.update(_values(variables, agent, unset))
    return wanted


def config_variables(variables: Variables, agent: str) -> Any:
    """ROLE_KEY for each key in the agent's schema."""
    return _values(variables.with_policy(), agent, keys_of(agent))


def aim(variables: Variables, agent: str) -> dict[str, Any]:
    """What the next run would enforce. The token is left alone: a report needs no vault password."""
    role = f"{agent}_adapter"
    variables = variables.with_defaults(role).replacing(**{f"{role}_bridge_token": None})
    wanted = {key: value for key, value in config(variables, agent).items() if key != "bridge_token"}
    return {"state": variables.get(f"{role}_state") or "present", "config": wanted}


def _values(variables: Variables, agent: str, keys: list[str]) -> Any:
    own = {key: variables.get(f"{agent}_adapter_{key}") for key in keys}
    values = {key: value if is_set(value) else variables.policy.get(key) for key, value in own.items()}
    if "team_graphs" in values and values["team_graphs"] is None:
        values["team_graphs"] = team_graphs(variables)
    return json.loads(json.dumps(values, default=str))  # YAML reads an unquoted 2026-12-25 as a date


def _rendered(variables: Variables, template: str) -> Any:
    # The user's folders come first, or the role's own dkg.json.j2 would win over one of that name.
    folders = (Path(variables.get("playbook_dir")), Path.cwd())
    paths = (folder / below / template for folder in folders for below in ("templates", ""))
    found = next((str(path) for path in paths if path.exists()), template)
    return variables.evaluate("lookup('ansible.builtin.template', __dkg_template) | from_json", __dkg_template=found)
