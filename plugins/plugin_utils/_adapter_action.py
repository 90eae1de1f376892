"""The controller's half of dkg_adapter, and of every agent's role: one call of that module for each account."""

from __future__ import annotations

import itertools
from functools import cached_property

from ..module_utils._agents.options import own_setup_options
from ..module_utils._agents.table import AGENTS
from ..module_utils._setup.module import pack
from ..module_utils._shared.text import Json
from ._agent_arguments import agents_in, payloads_for, with_agents
from ._config import checked_config, rendered_config
from ._knowledge.parcel import parcel_of, places_of
from ._plays import AGENT_TAGS
from ._role import Role, agent_role_options
from ._role_action import AccountCalls, Call, RoleAction
from ._variables import Variables, checked_policy

_HISTORY_TAG = "prime_adapter_history"


class AdapterAction(RoleAction):
    MODULE = "dkg_adapter"

    @staticmethod
    def prepare(module: str, arguments: Json) -> Json:
        agents = agents_in(module, arguments, own_setup_options)
        shared = checked_policy(arguments.get("config"), "config", list(AGENTS)) if module == "dkg_adapter" else {}
        for one in agents:
            name, own = one["name"], one.get("config", {})
            config = (
                checked_config({key: shared[key] for key in AGENTS[name].keys if key in shared}, name) if shared else {}
            )
            one["config"] = config = config | checked_config(own, name)
            if "bridge_token" in config:
                config["bridge_token"] = pack(config["bridge_token"])
        if module == "dkg_adapter" and "knowledge" in arguments:
            digest, packed = parcel_of(arguments["knowledge"])
            arguments = {**arguments, "_knowledge": packed, "_knowledge_digest": digest}
        return {**with_agents(module, {**arguments, "config": {}}, agents), **payloads_for(agents)}

    @staticmethod
    def with_variables(module: str, arguments: Json, variables: Variables, *, is_for_report: bool) -> Json:
        if module != "dkg_adapter" or "knowledge" not in arguments:
            return arguments
        return {**arguments, "knowledge": places_of(variables, arguments["knowledge"])}

    def plan_calls(self) -> list[AccountCalls]:
        own = self._task.action.rpartition(".")[2].removesuffix("_adapter")
        roles: dict[str | None, dict[str, Role]] = {}
        for agent in [own] if own in AGENTS else filter(self._is_chosen_by_tags, self.variables.agents()):
            for user in self.variables.accounts(f"{agent}_adapter"):
                variables = self.variables_of(user).for_agent(agent)
                roles.setdefault(user, {})[agent] = Role(f"{agent}_adapter", agent_role_options(agent), variables, user)
        return [AccountCalls(user, self.variables_of(user), self._calls(own)) for user, own in roles.items()]

    def published(self, results: list[tuple[Call, Json]]) -> Json:
        """One for each account, agent and profile. A run that failed as a whole is the result of all its agents."""
        each = [
            {"agent": agent["name"], **({"user": result["user"]} if "user" in result else {}), **own}
            for call, result in results
            for agent, own in zip(call.arguments["agents"], result.get("agents") or itertools.repeat(result))
        ]
        return {"results": each}

    def _calls(self, roles: dict[str, Role]) -> list[Call]:
        configs = {agent: rendered_config(role.variables, agent) for agent, role in roles.items()}
        for agent, config in configs.items():
            checked_config(config, agent)
        if self._asked_tags == {_HISTORY_TAG}:
            is_wanted = (
                "prime" in roles and configs["prime"].get("import_history") and roles["prime"]["state"] == "present"
            )
            arguments = {"agent_dir": roles["prime"]["agent_dir"], "_config": configs["prime"]} if is_wanted else {}
            return [Call("prime_history", arguments)] if arguments and _HISTORY_TAG not in self._skipped_tags else []
        agents = [one for agent, role in roles.items() for one in _options(agent, role, configs[agent])]
        for one in agents if self._task.action.endswith("dkg_adapter") else ():
            one["only_if_installed"] = self.variables.is_optional(one["name"])
        arguments = {"agents": agents, "_no_history": ["prime"] * (_HISTORY_TAG in self._skipped_tags)}
        if any(one["state"] == "present" for one in agents):  # no mistake in a file holds up a removal
            arguments["knowledge"] = self.variables.get_list("dkg_knowledge")
        return [Call("dkg_adapter", arguments)]

    def _is_chosen_by_tags(self, agent: str) -> bool:
        """All agents share one task, so Ansible cannot choose among them. It runs if any of their tags is asked."""
        own = {agent, f"{agent}_adapter"}
        is_asked = self._asked_tags - AGENT_TAGS or self._asked_tags & {*own, f"{agent}_adapter_history"}
        return bool(is_asked) and own.isdisjoint(self._skipped_tags)

    @cached_property
    def _asked_tags(self) -> set[str]:
        return set(self.variables.get("ansible_run_tags", ["all"])) & {"all", "tagged", *self._task.tags}

    @property
    def _skipped_tags(self) -> set[str]:
        return set(self.variables.get("ansible_skip_tags", ()))


def _options(name: str, role: Role, config: Json) -> list[Json]:
    """The items of dkg_adapter's `agents` for one role: each variable as the option of its name."""
    agent = AGENTS[name]
    options = {key: role.values[key] for key in (*agent.location, *agent.setup_options) if key in role.values}
    options |= {"name": name, "state": role.variables.state_of(name), "config": config}
    if not agent.has_profiles:
        return [options]
    first, *others = role.variables.profiles(role.name)
    options["shares_machine"] = len(role["users"]) > 1
    # An address has one port, so it goes to the first profile, as Mode B does.
    later = {**options, "config": {**config, "bridge": {}, **dict.fromkeys(agent.shorthands)}, "mode_b": {}}
    # A node has one Hermes record. Any profile may turn out to hold it, so each gets to give it up.
    later["register_with_node"] &= options["state"] != "present"
    return [{**options, "profile": first}, *({**later, "profile": profile} for profile in others)]
