"""dkg_policy: keys of dkg.json for every agent at once."""

from __future__ import annotations

from difflib import get_close_matches
from typing import Any

from ..module_utils._install.policy import OPTIONAL_KEYS
from ..module_utils._runtime.errors import DkgError
from ._agents import AGENTS
from ._from_text import as_dict, is_set
from ._schemas import config_schema


def keys_of(agent: str) -> list[str]:
    schema = config_schema(f"{agent}-config.schema.json")
    return [key for key in schema["properties"] if key != "managedBy"]


def binding_keys(agent: str, policy: dict[str, Any]) -> list[str]:
    """Those that a template does not escape by leaving them out: the policy's, and those that may be newer than it."""
    return [key for key in keys_of(agent) if key in policy or key in OPTIONAL_KEYS]


def checked_policy(given: object) -> dict[str, Any]:
    """The keys that are set. Their values are checked with each agent's config."""
    policy = as_dict(given, "dkg_policy")
    known = {key for agent in AGENTS for key in keys_of(agent)} if policy else set()
    complaints = [
        f"dkg_policy has the key {key}, which no agent has. The nearest is {get_close_matches(key, known, 1, 0)[0]}."
        for key in map(str, policy)
        if key not in known
    ]
    if complaints:
        raise DkgError(" ".join(complaints))
    return {key: value for key, value in policy.items() if is_set(value)}
