"""The controller's half of a health module: tell it what each agent is judged against."""

from __future__ import annotations

from ansible.errors import AnsibleError

from ..module_utils._agents.options import own_health_options
from ..module_utils._shared.errors import DkgError
from ..module_utils._shared.text import Json
from ._action import ModuleAction
from ._agent_arguments import agents_in, payloads_for, with_agents
from ._config import checked_config, rendered_config
from ._knowledge.parcel import parcel_for
from ._variables import Variables


class HealthAction(ModuleAction):
    @staticmethod
    def prepare(module: str, arguments: Json) -> Json:
        agents = agents_in(module, arguments, own_health_options)
        return {**with_agents(module, arguments, agents), **payloads_for(agents)}

    @staticmethod
    def with_variables(module: str, arguments: Json, variables: Variables, *, is_for_report: bool) -> Json:
        agents = agents_in(module, arguments, own_health_options)
        asked = {key: bool(variables.get(f"__dkg_{key}")) for key in ("is_gate", "counts_use")}
        common = {"finds_installs": is_for_report, **asked}
        common |= _knowledge(variables)
        expected = {name: {**_expected(variables, name), **common} for name in {one["name"] for one in agents}}
        return with_agents(module, arguments, [{**one, "_expected": expected[one["name"]]} for one in agents])


def _expected(variables: Variables, agent: str) -> Json:
    """What the next run would enforce. The token is left alone: a report needs no vault password."""
    try:
        variables = variables.for_agent(agent).replacing(**{f"{agent}_adapter_bridge_token": None})
        config = {**rendered_config(variables, agent), "bridge_token": None}
        return {"state": variables.state_of(agent), "config": checked_config(config, agent)}
    except (AnsibleError, DkgError) as error:  # health itself needs none of these variables
        return {"unreadable": f"The inventory's policy cannot be read. {error}"}


def _knowledge(variables: Variables) -> Json:
    try:
        return {"knowledge": parcel_for(variables).digest}
    except (AnsibleError, DkgError) as error:
        return {"unreadable_knowledge": f"The inventory's knowledge cannot be read. {error}"}
