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
  - The first term names a function in this plugin's table. The other terms are its arguments.
"""

from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._shared.errors import DkgError
from ..plugin_utils import _installs, _offboarding, _plays
from ..plugin_utils._knowledge import parcel
from ..plugin_utils._team import inventory, scope
from ..plugin_utils._variables import Variables

# Each takes the variables, and then the lookup's other terms.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "list": Variables.get_list,
    "users": Variables.users,
    "all_agents": _offboarding.all_agents,
    "agent_tags": _plays.agent_tags,
    "agent_users": _installs.agent_users,
    "uses_node": _installs.uses_node,
    "examinations": _installs.examinations,
    "health_arguments": _installs.health_arguments,
    "is_online": _installs.is_online,
    "missing_agents": _installs.missing_agents,
    "leavers": _offboarding.leavers,
    "unlisted_agents": _offboarding.unlisted_agents,
    "found_installs": _offboarding.found_installs,
    "remains": _offboarding.remains,
    "check_knowledge": parcel.check_every_host,
    "hosts": _plays.hosts,
    "gated_hosts": _plays.gated_hosts,
    "required_hosts": _plays.required_hosts,
    "lockstep_strategy": _plays.lockstep_strategy,
    "schedule": _plays.schedule,
    "culprits": _plays.culprits,
    "gate": _plays.gate,
    "team_hosts": scope.play_hosts,
    "team_node": inventory.node_options,
}


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Any = None, **keywords: Any) -> list[Any]:
        name, *arguments = terms
        try:
            return [_FUNCTIONS[name](Variables(self._templar, self._loader), *arguments, **keywords)]
        except DkgError as error:
            raise AnsibleLookupError(str(error)) from None
