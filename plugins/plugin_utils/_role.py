"""A role's variables for one account, checked against the role's argument spec."""

from __future__ import annotations

from typing import Any, NamedTuple

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._runtime.errors import DkgError
from . import _wanted_config
from ._agents import AGENTS
from ._from_text import as_type
from ._known_variables import ROLE_OPTIONS
from ._policy import keys_of
from ._variables import Variables


class Call(NamedTuple):
    module: str
    arguments: dict[str, Any]


class Role:
    def __init__(self, name: str, variables: Variables, user: str | None) -> None:
        self.name, self.user, self.variables = name, user, variables.with_policy()
        self._values = {**self._checked(), "users": variables.users(name)}

    def __getitem__(self, option: str) -> Any:
        """The variable ROLE_OPTION."""
        return self._values[option]

    def arguments(self, *, without: tuple[str, ...] = ()) -> dict[str, Any]:
        """For the role's module: each variable as the option of its name, or else within an agent's `config`."""
        agent, arguments = self.name.removesuffix("_adapter"), dict(self._values)
        if agent in AGENTS:
            arguments["config"] = _wanted_config.config(self.variables, agent)
            without = (*without, "config_template", *keys_of(agent))
        return {option: value for option, value in arguments.items() if option not in ("users", *without)}

    def _checked(self) -> dict[str, Any]:
        options = ROLE_OPTIONS[self.name]
        given = {
            name: as_type(self.variables.get(name), option.get("type"), name)
            for name, option in options.items()
            if name in self.variables.raw
        }
        result = ArgumentSpecValidator(options).validate(given)
        if result.error_messages:
            raise DkgError(f"The variables of {self.name} are not valid: {'; '.join(result.error_messages)}")
        return {name.removeprefix(f"{self.name}_"): value for name, value in result.validated_parameters.items()}
