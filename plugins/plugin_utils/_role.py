"""A role's variables for one account, checked against the role's argument spec."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._agents.options import STATE, setting_option
from ..module_utils._agents.table import AGENTS, option
from ..module_utils._shared.errors import DkgError
from ..module_utils._shared.text import Json
from ._from_text import as_type
from ._variables import Variables

USERS = option(
    "list",
    "The accounts to act for, each through C(become). Empty means C(dkg_users), or without that the account that the "
    "task runs as.",
    elements="str",
    default=[],
)
_CONFIG_OPTIONS = {
    "config_template": option(
        "str", "Your own template of C(dkg.json), absolute or relative to the playbook or the current folder."
    ),
    "config": option("dict", "Keys of C(dkg.json) to lay over the rendered template.", default={}),
}
_PROFILES = option(
    "list",
    "Profile names, V(default) among them if wanted, in place of one profile. Only the first registers with the node.",
    elements="str",
    default=[],
)


class Role:
    def __init__(self, name: str, options: Json, variables: Variables, user: str | None) -> None:
        """`options` are described as in meta/argument_specs.yml."""
        self.name, self.user, self.variables = name, user, variables
        given = {
            key: as_type(variables.get(key), one.get("type"), key)
            for key, one in options.items()
            if variables.get(key) is not None
        }
        result = ArgumentSpecValidator(options).validate(given)
        if result.error_messages:
            raise DkgError(f"The variables of {name} are not valid: {'; '.join(result.error_messages)}")
        values = {key.removeprefix(f"{name}_"): value for key, value in result.validated_parameters.items()}
        self.values = {**values, "users": variables.users(name)}  # of the variables ROLE_OPTION, by option

    def __getitem__(self, option: str) -> Any:
        return self.values[option]


def agent_role_options(name: str) -> Json:
    """The variables of the role NAME_adapter. A key's value is held to its schema, which words the refusal."""
    agent = AGENTS[name]
    setup = {key: one for key, one in agent.setup_options.items() if key != "shares_machine"}  # it follows from users
    keys = {key: setting_option(one) for key, one in agent.keys.items()}
    options = {
        "state": {**STATE, "description": f"{STATE['description']} Unless it is set, C(dkg_adapter_state)."},
        "users": USERS,
        **agent.location,
        **({"profiles": _PROFILES} if agent.has_profiles else {}),
        **setup,
        **_CONFIG_OPTIONS,
        **{
            key: {part: one[part] for part in one if part not in ("choices", "options", "no_log")}
            for key, one in keys.items()
        },
    }
    return {f"{name}_adapter_{key}": one for key, one in options.items()}
