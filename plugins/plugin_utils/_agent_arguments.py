"""What the actions of dkg_adapter and dkg_health share: an agent's own module is one of those for that agent alone."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ..module_utils._agents.options import IF_INSTALLED
from ..module_utils._agents.table import AGENTS, Agent, agent_named
from ..module_utils._shared.errors import DkgError
from ..module_utils._shared.text import Json
from ._action import without_nulls
from ._from_text import as_list
from ._payload import LIBRARIES, PAYLOAD


def agents_in(module: str, arguments: Json, options_of: Callable[[Agent], Json]) -> list[Json]:
    """Each with its `name`."""
    if (name := module.rpartition("_")[0]) in AGENTS:
        return [{**arguments, "name": name}]
    listed = [one if isinstance(one, Mapping) else {"name": one} for one in as_list(arguments.get("agents"), "agents")]
    if not listed:
        raise DkgError(f"agents is empty. Give one or more of {', '.join(AGENTS)}.")
    for one in listed:
        options = ["name", *IF_INSTALLED, *options_of(agent_named(str(one.get("name"))))]
        if foreign := [str(key) for key in one if key not in options]:
            public = ", ".join(key for key in options if not key.startswith("_"))
            raise DkgError(f"{one['name']} has no option {foreign[0]}. Its options are {public}.")
    return list(map(without_nulls, listed))


def with_agents(module: str, arguments: Json, agents: list[Json]) -> Json:
    """The inverse of `agents_in`."""
    if module.rpartition("_")[0] in AGENTS:
        return {key: value for key, value in agents[0].items() if key != "name"}
    return {**arguments, "agents": agents}


def payloads_for(agents: list[Json]) -> Json:
    needs_libraries = any(AGENTS[one["name"]].needs_libraries for one in agents)
    return {"_payload": PAYLOAD, **({"_libraries": LIBRARIES} if needs_libraries else {})}
