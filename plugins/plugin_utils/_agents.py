"""The table of agents. Agent NAME has the role NAME_adapter, and the modules NAME_adapter and NAME_health."""

from __future__ import annotations

from typing import NamedTuple

from ..module_utils._runtime.errors import DkgError
from ._from_text import as_list


class Agent(NamedTuple):
    health_options: tuple[str, ...] = ()  # from the variables NAME_adapter_OPTION; the first names its folder
    has_profiles: bool = False
    can_load: bool = False  # its health takes load_release

    @property
    def folder_option(self) -> str:
        return self.health_options[0]


# In the order in which a rollout sets them up.
AGENTS = {
    "prime": Agent(health_options=("agent_dir",), can_load=True),
    "hermes": Agent(health_options=("hermes_home", "hermes_python"), has_profiles=True, can_load=True),
    "claude": Agent(health_options=("agent_dir",)),
    "codex": Agent(health_options=("agent_dir",)),
}
DEFAULT_AGENT = "prime"


def chosen_agents(dkg_agents: object) -> list[str]:
    given = as_list(dkg_agents, "dkg_agents")
    names = [agent for name in given for agent in (("prime", "hermes") if name == "both" else (name,))]
    if not names or not all(isinstance(name, str) and name in AGENTS for name in names):
        raise DkgError(f"dkg_agents is {dkg_agents!r}. Give one or more of {', '.join(AGENTS)}.")
    return [agent for agent in AGENTS if agent in names]
