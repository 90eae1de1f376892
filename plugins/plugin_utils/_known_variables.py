"""The names of our variables, and a warning for one that was meant to be among them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from ansible.module_utils.common.yaml import yaml_load

from ..module_utils._agents.table import AGENTS
from ._payload import COLLECTION_ROOT
from ._role import agent_role_options

ROLE_OPTIONS: dict[str, dict[str, Any]] = {
    path.parents[1].name: yaml_load(path.read_bytes())["argument_specs"]["main"]["options"]
    for path in sorted(COLLECTION_ROOT.glob("roles/*/meta/argument_specs.yml"))
}
PLAYBOOK_VARIABLES = (
    "dkg_health_timeout",
    "dkg_hosts",
    "dkg_offboard_memory",
    "dkg_offboard_node",
    "dkg_offboard_users",
    "dkg_pipelining",
    "dkg_report_dir",
    "dkg_report_forbid",
    "dkg_report_merge",
    "dkg_report_require",
    "dkg_report_search_as_root",
    "dkg_report_stale_days",
    "dkg_rollout_batches",
    "dkg_rollout_forbid",
    "dkg_rollout_max_fail_percentage",
    "dkg_rollout_require",
    "dkg_team_address",
    "dkg_teams",
)

_OF_AGENTS = (name for agent in AGENTS for name in agent_role_options(agent))
_INPUTS = sorted({*PLAYBOOK_VARIABLES, *_OF_AGENTS, *(name for options in ROLE_OPTIONS.values() for name in options)})
_KNOWN = {*_INPUTS, "dkg_team_result", *(f"{role}_result" for role in ROLE_OPTIONS)}
_FIRST_WORDS = tuple({name.partition("_")[0] + "_" for name in _INPUTS})
# Such as prime_adapter_ and dkg_report_. A name that only starts with dkg_ or prime_ may well be the user's own.
_OUR_PREFIXES = tuple({"_".join(name.split("_")[:2]) + "_" for name in _INPUTS if name.count("_") > 1})
_LIKENESS_OF_A_TYPO = 0.85


def typo_warnings(variables: Mapping[str, Any]) -> Iterator[str]:
    for name in variables:
        if name in _KNOWN or not (name.startswith(_FIRST_WORDS) or "_adapter_" in name) or name.startswith("_"):
            continue
        likeness = 0 if name.startswith(_OUR_PREFIXES) else _LIKENESS_OF_A_TYPO
        if not _is_registered(variables[name]) and (nearest := get_close_matches(name, _INPUTS, 1, likeness)):
            yield f"{name} is not a variable of dkg.fleet, so it has no effect. The nearest is {nearest[0]}."


def _is_registered(value: object) -> bool:
    return isinstance(value, dict) and "changed" in value
