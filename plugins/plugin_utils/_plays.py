"""The plays' own keywords. Ansible reads them whatever tags it was given, so a run can also be refused here."""

from __future__ import annotations

from typing import Any

from ansible import constants, context

from ..module_utils._agents.table import AGENTS
from ..module_utils._shared.errors import DkgError
from ._report import rollout, rows
from ._variables import Variables

AGENT_TAGS = {"prime_adapter_history", *(tag for agent in AGENTS for tag in (agent, f"{agent}_adapter"))}
_ROLE_TAGS = {*AGENT_TAGS, "dkg_adapter", "agents", "node", "dkg_node"}


def hosts(variables: Variables, default: str = "all") -> str:
    """dkg_hosts, as one pattern."""
    variables.evaluate("true | bool")  # loads Ansible's filters here, once, or each host's fork would load them
    given = variables.get("dkg_hosts", default)
    is_pattern = isinstance(given, str) and not (given.startswith("[") and given.endswith("]"))
    return given if is_pattern else ",".join(map(str, variables.get_list("dkg_hosts")))


def agent_tags(variables: Variables) -> list[str]:
    """Those that --tags names. They are not always on the task, or --skip-tags would skip every agent with one."""
    return sorted(AGENT_TAGS.intersection(variables.get("ansible_run_tags", ())))


def gated_hosts(variables: Variables) -> str:
    """dkg_hosts, for a playbook whose gates are tagged always."""
    _refuse_skipping_always(variables)
    return hosts(variables)


def required_hosts(variables: Variables) -> str:
    """dkg_hosts for offboard, which must neither default to all nor succeed on none, nor do a part of its job."""
    pattern, limit = hosts(variables, default=""), variables.get("ansible_limit") or "all"
    if any(context.CLIARGS.get(option) for option in ("syntax", "listhosts", "listtasks", "listtags")):
        return pattern or "!all"
    _refuse_skipping_always(variables)
    if tags := _ROLE_TAGS.intersection([*variables.get("ansible_run_tags"), *variables.get("ansible_skip_tags")]):
        raise DkgError(
            f"offboard takes every agent off, and cannot go by the tag {min(tags)}, so nothing was done. "
            "To remove one agent, run its own playbook with the state absent."
        )
    if not pattern:
        raise DkgError("Name the leaver's machines in dkg_hosts, as in -e dkg_hosts=laptop-3.")
    named = [part.strip() for part in pattern.split(",") if not part.strip().startswith(("!", "&"))]
    # The pattern as a whole, each host or group that it names, and what --limit leaves of it.
    for part in filter(None, (pattern, *named)):
        if not variables.matching(part):
            raise DkgError(f"No host of the inventory matches {part}, so nothing was done. Correct dkg_hosts.")
    if not limit.startswith("@") and set(variables.matching(pattern)).isdisjoint(variables.matching(limit)):
        raise DkgError(f"--limit leaves no host of {pattern}, so nothing was done.")
    return pattern


def lockstep_strategy(_variables: Variables) -> str:
    """A gate needs every host to have ended the task before it. The operator's choice stays if it is of that kind."""
    chosen = str(constants.config.get_config_value("DEFAULT_STRATEGY"))
    return chosen if chosen.endswith(("linear", "debug")) else "ansible.builtin.linear"


def schedule(variables: Variables) -> dict[str, Any]:
    hostvars = variables.raw.get("hostvars")  # None under --syntax-check and --list-hosts
    return rollout.schedule(variables.matching(hosts(variables)) if hostvars else [], hostvars)


def culprits(variables: Variables) -> list[str] | str:
    """`hosts` of the play that fails them. Without any it takes one other, or it would say that none matched."""
    hostvars = variables.raw.get("hostvars")
    for host in variables.matching(hosts(variables)) if hostvars else ():
        if report := hostvars.raw_get(host).get("__dkg_report"):
            return list(report.get("culprits") or [host])
    return "!all"


def gate(variables: Variables) -> dict[str, Any]:
    return rollout.gate(rows.batch_variables(variables.raw), is_dry_run=variables.get("ansible_check_mode"))


def _refuse_skipping_always(variables: Variables) -> None:
    if "always" in variables.get("ansible_skip_tags", ()):
        raise DkgError("--skip-tags always would skip this playbook's own tasks, so nothing was done. Leave it out.")
