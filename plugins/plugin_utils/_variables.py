"""A host's variables, or a play's, each templated when it is first read."""

from __future__ import annotations

from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar, trust_as_template
from ansible.utils.vars import load_extra_vars

from ..module_utils._agents.table import AGENTS, DEFAULT_AGENT
from ..module_utils._shared.errors import DkgError
from ..module_utils._shared.text import Json
from ._from_text import as_dict, as_list, is_set
from ._payload import COLLECTION_ROOT

ROLES = COLLECTION_ROOT / "roles"
AUTO = "auto"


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

    def render(self, template: Path) -> Any:
        """One of our own. The template lookup would copy every variable first."""
        return self._templar.template(trust_as_template(template.read_text("utf-8")))

    def for_agent(self, agent: str) -> Variables:
        """With the defaults of the agent's own role, which are not in scope outside it.

        Inside it some refer to the two policies, and need them as dictionaries even if they were given as text.
        """
        own = AGENTS[agent]
        options = {**own.location, **own.setup_options, **{key: {} for key in own.keys}}
        defaults = {f"{agent}_adapter_{key}": one.get("default") for key, one in options.items()}
        by_agent = {name: self._agent_policies.get(name, {}) for name in AGENTS}
        inner = self._over({**defaults, **self.raw, "dkg_policy": self.policy, "dkg_agent_policy": by_agent})
        inner.policy, inner._agent_policies = self.policy, self._agent_policies  # which are checked already
        return inner

    @cached_property
    def policy(self) -> Json:
        return checked_policy(self.get("dkg_policy"), "dkg_policy", list(AGENTS))

    def policy_of(self, agent: str) -> Json:
        return {**self.policy, **self._agent_policies.get(agent, {})}

    @cached_property
    def _agent_policies(self) -> dict[str, Json]:
        given = as_dict(self.get("dkg_agent_policy"), "dkg_agent_policy")
        if unknown := [str(name) for name in given if name not in AGENTS]:
            raise DkgError(f"dkg_agent_policy has the key {unknown[0]}. Its keys are agents: {', '.join(AGENTS)}.")
        return {name: checked_policy(keys, f"dkg_agent_policy.{name}", [name]) for name, keys in given.items()}

    def state_of(self, agent: str) -> str:
        return str(self.get(f"{agent}_adapter_state") or self.get("dkg_adapter_state") or "present")

    def agents(self) -> list[str]:
        return chosen_agents(self.get("dkg_agents", DEFAULT_AGENT))

    def is_optional(self, agent: str) -> bool:
        """Whether it is connected only where it is installed. One that is named beside `auto` is not."""
        named = as_list(self.get("dkg_agents"), "dkg_agents")
        return not AGENTS[agent].has_own_role or (AUTO in named and agent not in named)

    def users(self, role: str) -> list[str]:
        """The role's own list wins. With neither, it acts for the account that the task runs as."""
        return self.get_list(f"{role}_users") or self.get_list("dkg_users")

    def accounts(self, role: str) -> list[str | None]:
        """None is the account that the task runs as."""
        return [*self.users(role)] or [None]

    def profiles(self, role: str) -> list[str]:
        """An empty name stands for the agent's own folder."""
        return list(dict.fromkeys(self.get_list(f"{role}_profiles"))) or [self.get(f"{role}_profile") or ""]

    def _over(self, variables: dict[str, Any]) -> Variables:
        return Variables(self._templar.copy_with_new_env(available_variables=variables), self._loader)


def chosen_agents(dkg_agents: object) -> list[str]:
    given = as_list(dkg_agents, "dkg_agents")
    groups = {"both": ("prime", "hermes"), AUTO: AGENTS}
    names = [agent for name in given for agent in groups.get(str(name), (name,))]
    if not names or not all(isinstance(name, str) and name in AGENTS for name in names):
        raise DkgError(f"dkg_agents is {dkg_agents!r}. Give {AUTO}, or one or more of {', '.join(AGENTS)}.")
    return [agent for agent in AGENTS if agent in names]


def checked_policy(given: object, name: str, agents: list[str]) -> Json:
    """The keys that are set. Their values are checked with each agent's config."""
    policy, known = as_dict(given, name), {key for agent in agents for key in AGENTS[agent].keys}
    whom = "no agent has" if len(agents) > 1 else "that agent does not have"
    complaints = [
        f"{name} has the key {key}, which {whom}. The nearest is {get_close_matches(key, known, 1, 0)[0]}."
        for key in map(str, policy)
        if key not in known
    ]
    if complaints:
        raise DkgError(" ".join(complaints))
    return {key: value for key, value in policy.items() if is_set(value)}
