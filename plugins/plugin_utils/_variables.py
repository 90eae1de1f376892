"""A host's variables, or a play's, each templated when it is first read."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar, trust_as_template
from ansible.utils.vars import load_extra_vars

from ._agents import DEFAULT_AGENT, chosen_agents
from ._from_text import as_list
from ._payload import COLLECTION_ROOT
from ._policy import checked_policy


class Variables:
    def __init__(self, templar: Templar, loader: DataLoader) -> None:
        self._templar, self._loader = templar, loader
        self._values: dict[str, Any] = {}

    @property
    def raw(self) -> Any:
        return self._templar.available_variables

    def get(self, name: str, default: object = None) -> Any:
        if name not in self._values:
            if name not in self.raw:
                return default
            self._values[name] = self._templar.template(self.raw[name])
        return self._values[name]

    def get_list(self, name: str) -> list[Any]:
        return as_list(self.get(name), name)

    def evaluate(self, expression: str, **names: object) -> Any:
        """`expression` must be a constant of ours."""
        return self._templar.evaluate_expression(trust_as_template(expression), local_variables=names)

    def matching(self, pattern: str) -> list[str]:
        """The inventory's hosts, whatever --limit says."""
        return list(self.evaluate("query('ansible.builtin.inventory_hostnames', __dkg_pattern)", __dkg_pattern=pattern))

    def of_host(self, host: str) -> Variables:
        hostvars = self.raw["hostvars"]
        return self._over({**hostvars.raw_get(host), "hostvars": hostvars})

    def replacing(self, **values: object) -> Variables:
        return self._over({**self.raw, **values})

    def as_account(self, user: str) -> Variables:
        """As in a task that sets ansible_become and ansible_become_user: only -e beats them."""
        wanted, extra = {"ansible_become": True, "ansible_become_user": user}, load_extra_vars(self._loader)
        return self.replacing(**{name: value for name, value in wanted.items() if name not in extra})

    def with_defaults(self, role: str) -> Variables:
        """Outside the role, its defaults are not in scope, and an inventory's variables may refer to them."""
        path = COLLECTION_ROOT / "roles" / role / "defaults" / "main.yml"
        defaults = self._loader.load_from_file(str(path), trusted_as_template=True, unsafe=True)  # no deep copy
        return self._over({**defaults, **self.raw})

    def with_policy(self) -> Variables:
        """The roles' defaults refer to dkg_policy, and need it as a dictionary even if it was given as text."""
        return self.replacing(dkg_policy=self.policy) if isinstance(self.get("dkg_policy"), str) else self

    @cached_property
    def policy(self) -> dict[str, Any]:
        return checked_policy(self.get("dkg_policy"))

    def agents(self) -> list[str]:
        return chosen_agents(self.get("dkg_agents", DEFAULT_AGENT))

    def users(self, role: str) -> list[str]:
        """The role's own list wins. With neither, it acts for the account that the task runs as."""
        return self.get_list(f"{role}_users") or self.get_list("dkg_users")

    def profiles(self, role: str) -> list[str]:
        """An empty name stands for the agent's own folder."""
        return list(dict.fromkeys(self.get_list(f"{role}_profiles"))) or [self.get(f"{role}_profile") or ""]

    def _over(self, variables: dict[str, Any]) -> Variables:
        return Variables(self._templar.copy_with_new_env(available_variables=variables), self._loader)
