# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: _derive
short_description: Derive a value from the variables
version_added: 1.1.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Private to the roles and playbooks, and may change in any release.
  - The first term names a method of this plugin. The other terms are its arguments.
"""

import json
from pathlib import Path
from typing import Any

from ansible import context
from ansible.errors import AnsibleLookupError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.lookup import LookupBase
from ansible.template import Templar, trust_as_template

from ..module_utils._runtime.errors import DkgError
from ..module_utils._runtime.node.address import DEFAULT_PORT
from ..plugin_utils._agents import AGENTS, DEFAULT_AGENT, as_list, chosen_agents
from ..plugin_utils._payload import COLLECTION_ROOT
from ..plugin_utils._policy import binding_keys, checked_policy, from_text, is_set, keys_of
from ..plugin_utils._report import rollout, rows

_RENDER = trust_as_template("lookup('ansible.builtin.template', __dkg_template) | from_json")
_HOSTS = trust_as_template("query('ansible.builtin.inventory_hostnames', __dkg_pattern)")


class LookupModule(LookupBase):  # type: ignore[misc]
    _templar: Templar

    def run(self, terms: list[Any], variables: Any = None, **keywords: Any) -> list[Any]:
        method, *arguments = terms
        try:
            return [getattr(self, method)(*arguments, **keywords)]
        except DkgError as error:
            raise AnsibleLookupError(str(error)) from None

    def _load_defaults(self, role: str) -> None:
        """Outside the role, its defaults are not in scope, and an inventory's variables may refer to them."""
        path = COLLECTION_ROOT / "roles" / role / "defaults" / "main.yml"
        defaults = self._loader.load_from_file(str(path), trusted_as_template=True)
        variables = {**defaults, **self._templar.available_variables}
        self._templar = self._templar.copy_with_new_env(available_variables=variables)

    def _get(self, name: str, default: object = None) -> Any:
        return self._templar.template(self._templar.available_variables.get(name, default))

    def agents(self) -> list[str]:
        return chosen_agents(self._get("dkg_agents", DEFAULT_AGENT))

    def all_agents(self) -> list[str]:
        return list(AGENTS)

    def roles(self) -> list[str]:
        """Those that a rollout runs, in order."""
        return [*["dkg_node"] * bool(self._get("__dkg_is_site")), *(f"{agent}_adapter" for agent in self.agents())]

    def agent_users(self) -> list[str]:
        return list(dict.fromkeys(user for agent in self.agents() for user in self.users(f"{agent}_adapter")))

    def required_hosts(self) -> str:
        """dkg_hosts, for a playbook that must neither default to all nor succeed on none."""
        pattern, limit = ",".join(as_list(self._get("dkg_hosts"))), self._get("ansible_limit") or "all"
        if any(context.CLIARGS.get(option) for option in ("syntax", "listhosts", "listtasks", "listtags")):
            return pattern or "!all"
        if not pattern:
            raise DkgError("Name the leaver's machines in dkg_hosts, as in -e dkg_hosts=laptop-3.")
        named = [part for part in pattern.split(",") if not part.startswith(("!", "&"))]
        # The pattern as a whole, each host or group that it names, and what --limit leaves of it.
        for part in (pattern, *named):
            if not self._hosts(part):
                raise DkgError(f"No host of the inventory matches {part}, so nothing was done. Correct dkg_hosts.")
        if not limit.startswith("@") and self._hosts(pattern).isdisjoint(self._hosts(limit)):
            raise DkgError(f"--limit leaves no host of {pattern}, so nothing was done.")
        return pattern

    def _hosts(self, pattern: str) -> set[str]:
        return set(self._templar.evaluate_expression(_HOSTS, local_variables={"__dkg_pattern": pattern}))

    def is_online(self) -> bool:
        return not rows.is_offline(self._rows())

    def missing_agents(self) -> list[str]:
        skipped = (check for row in self._rows() for check in row["skipped_checks"])
        return list(dict.fromkeys(check["reason"] for check in skipped if check["name"] == "agent"))

    def _rows(self) -> list[rows.Row]:
        variables = self._templar.available_variables
        host = variables["inventory_hostname"]
        return rows.rows_of(host, {**variables["hostvars"].raw_get(host), "dkg_agents": self.agents()})

    def found_installs(self, results: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """From the health of each agent in the table: every folder with its adapter, and the options that name it."""
        return [
            {"agent": agent, "folder": folder, "arguments": {AGENTS[agent].folder_option: folder}}
            for agent, result in zip(AGENTS, results)
            for folder in result["installed_in"]
        ]

    def schedule(self, hosts: list[str]) -> dict[str, Any]:
        hostvars = self._templar.available_variables.get("hostvars")  # None under --syntax-check and --list-hosts
        return rollout.schedule(hosts if hostvars else [], hostvars)

    def culprits(self, hosts: list[str]) -> list[str] | str:
        """`hosts` of the play that fails them. Without any it takes one other, or it would say that none matched."""
        hostvars = self._templar.available_variables.get("hostvars")
        for host in hosts if hostvars else ():
            if report := hostvars.raw_get(host).get("__dkg_report"):
                return list(report.get("culprits") or [host])
        return "!all"

    def gate(self) -> dict[str, Any]:
        hosts = rows.batch_variables(self._templar.available_variables)
        return rollout.gate(hosts, is_dry_run=self._get("ansible_check_mode"))

    def users(self, role: str) -> list[str]:
        return as_list(self._get(f"{role}_users"))

    def node_port(self, user: str) -> Any:
        return self._get("dkg_node_user_ports").get(user, self._get("dkg_node_port"))

    def node_port_shared_with(self, user: str) -> list[str]:
        ports = {name: str(self.node_port(name) or DEFAULT_PORT) for name in self.users("dkg_node")}
        return [name for name, port in ports.items() if name != user and port == ports.get(user)]

    def node_backup_folder(self, user: str) -> str:
        return str(Path(self._get("dkg_node_backup_dir"), self._get("inventory_hostname"), user))

    def profiles(self, role: str) -> list[str]:
        """An empty name stands for the agent's own folder."""
        return list(dict.fromkeys(as_list(self._get(f"{role}_profiles")))) or [self._get(f"{role}_profile") or ""]

    def installs(self, listed: bool) -> list[dict[str, str]]:
        """Each agent, account and profile: of the listed accounts, or else of the one that the task runs as."""
        installs = []
        for agent in self.agents():
            role = f"{agent}_adapter"
            self._load_defaults(role)
            accounts = [{"user": user} for user in self.users(role)]
            profiles = [{"profile": name} for name in self.profiles(role)] if AGENTS[agent].has_profiles else [{}]
            if bool(accounts) == listed:
                common = {"agent": agent, "state": self._get(f"{role}_state") or "present"}
                installs += [{**common, **user, **profile} for user in accounts or [{}] for profile in profiles]
        # An account cannot see into the others' homes, so root looks for installs that are not listed.
        if listed and installs and boolean(self._get("dkg_report_search_as_root", True)):
            installs.append({"user": "root"})
        return installs

    def health_arguments(self, agent: str = "", state: str = "", **install: str) -> dict[str, Any]:
        if not agent:
            return {}
        self._load_defaults(f"{agent}_adapter")
        return {**install, **{name: self._get(f"{agent}_adapter_{name}") for name in AGENTS[agent].health_options}}

    def aim(self, agent: str) -> dict[str, Any]:
        """What the next run would enforce. The token is left alone: a report needs no vault password."""
        role = f"{agent}_adapter"
        self._load_defaults(role)
        variables = {**self._templar.available_variables, f"{role}_bridge_token": None}
        self._templar = self._templar.copy_with_new_env(available_variables=variables)
        config = {key: value for key, value in self.config(agent).items() if key != "bridge_token"}
        return {"state": self._get(f"{role}_state") or "present", "config": config}

    def config(self, agent: str) -> dict[str, Any]:
        """The keys of dkg.json: the user's template or else the role's variables, and ROLE_config over either."""
        policy = self._load_policy()
        template, overrides = self._get(f"{agent}_adapter_config_template"), self._get(f"{agent}_adapter_config")
        base = self._render(template) if template else self._variables(agent, keys_of(agent), policy)
        overrides = from_text(overrides) or {}
        if not (isinstance(base, dict) and isinstance(overrides, dict)):
            raise DkgError(f"{agent}_adapter_config and {agent}_adapter_config_template must each give a dictionary.")
        config = {**base, **overrides}
        if template or overrides:
            unset = [key for key in binding_keys(agent, policy) if not is_set(config.get(key))]
            config.update(self._variables(agent, unset, policy))
        return config

    def config_variables(self, agent: str) -> Any:
        """ROLE_KEY for each key in the agent's schema."""
        return self._variables(agent, keys_of(agent), self._load_policy())

    def _load_policy(self) -> dict[str, Any]:
        """The roles' defaults refer to dkg_policy, and need it as a dictionary even if it was given as text."""
        given = self._get("dkg_policy")
        policy = checked_policy(given)
        if isinstance(given, str):
            variables = {**self._templar.available_variables, "dkg_policy": policy}
            self._templar = self._templar.copy_with_new_env(available_variables=variables)
        return policy

    def _variables(self, agent: str, keys: list[str], policy: dict[str, Any]) -> Any:
        own = {key: self._get(f"{agent}_adapter_{key}") for key in keys}
        values = {key: value if is_set(value) else policy.get(key) for key, value in own.items()}
        return json.loads(json.dumps(values, default=str))  # YAML reads an unquoted 2026-12-25 as a date

    def _render(self, template: str) -> Any:
        # The user's folders come first, or the role's own dkg.json.j2 would win over one of that name.
        folders = (Path(self._get("playbook_dir")), Path.cwd())
        paths = (folder / below / template for folder in folders for below in ("templates", ""))
        found = next((str(path) for path in paths if path.exists()), template)
        return self._templar.evaluate_expression(_RENDER, local_variables={"__dkg_template": found})
