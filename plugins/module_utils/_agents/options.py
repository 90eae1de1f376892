"""The options of dkg_adapter and dkg_health, and of each agent's own pair of modules, made from the table of agents."""

from __future__ import annotations

import json
from collections.abc import Callable

from .._setup.checks import STATUSES
from .._shared.config import FOUND, KEPT, Setting
from .._shared.text import Json
from .table import AGENTS, Agent, option

STATE = option(
    "str",
    "V(disconnected) takes our entries out of the agent's settings and the node, and keeps our files. V(absent) also "
    "removes our files.",
    choices=["present", "disconnected", "absent"],
    default="present",
)
_CONFIG = (
    "The content of C(dkg.json). An address, folder, name or mode that is left unset keeps the value on the host. Any "
    "other key gets its default."
)
IF_INSTALLED = {
    "only_if_installed": option(
        "bool",
        "Leave the agent out if the account has neither its folder nor its program. Unset, true for "
        f"{', '.join(f'V({name})' for name, agent in AGENTS.items() if not agent.has_own_role)}.",
    )
}
_TIMEOUT = option("float", "Seconds for all the probes together; they run side by side.", default=10)
_REQUIRE = option(
    "list",
    "The statuses that pass. Without it, the module reports and does not fail.",
    elements="str",
    choices=STATUSES,
)
_EXPECTED = option("dict", "Private. The action plugin passes the inventory's state and policy.", default={})
_NO_HISTORY = option(
    "list", "Private. The role passes the agents whose import a tag skips.", elements="str", default=[]
)
_KNOWLEDGE = {
    "knowledge": option(
        "list",
        "Markdown files or folders on the controller, which become the organisation's conventions in the account's "
        "memory. V([]) removes those, and unset leaves them as they are.",
        elements="str",
    ),
    "_knowledge": option("str", "Private. The action plugin passes the files.", no_log=True),
    "_knowledge_digest": option("str", "Private. The action plugin passes their digest."),
}
_SENT = {
    "_payload": option("str", "Private. The action plugin passes the release.", no_log=True),
    "_libraries": option("str", "Private. The action plugin passes the parsers of the agents' files.", no_log=True),
}


def setting_option(setting: Setting) -> Json:
    """Most defaults are only described, because setup has to tell a key that is unset from one that is set."""
    default = json.dumps(setting.default).strip('"')
    description = setting.description
    if setting.if_unset == KEPT:
        description += f" Unset, the host's value, then V({default})."
    elif not (setting.states_default or "Unset," in description or setting.if_unset == FOUND):
        description += f" Unset, V({default})."
    stated = {"default": setting.default} if setting.states_default else {}
    return {**setting.kind.option, **stated, "description": description, "version_added": setting.version_added}


def adapter_options(name: str | None) -> Json:
    """For the module NAME_adapter, or with no name for dkg_adapter."""
    if name:
        return {**own_setup_options(AGENTS[name]), **_SENT}
    each = _of_every_agent(own_setup_options)
    each["state"] = {key: value for key, value in STATE.items() if key != "default"} | {
        "description": "In place of O(state)."
    }
    # The action plugin holds the values to the agent's own schema.
    keys = {key: one for agent in reversed(AGENTS.values()) for key, one in _config_option(agent)["options"].items()}
    keys = {key: {part: one[part] for part in one if part not in ("choices", "default")} for key, one in keys.items()}
    each["config"] = option("dict", "Keys of C(dkg.json), over those of O(config).", default={}, options=keys)
    config = option(
        "dict", f"{_CONFIG} Each agent takes those of the keys in O(agents[].config) that it has.", default={}
    )
    return {
        "agents": _agents_option(each),
        "state": STATE,
        "config": config,
        "_no_history": _NO_HISTORY,
        **_KNOWLEDGE,
        **_SENT,
    }


def health_options(name: str | None) -> Json:
    """For the module NAME_health, or with no name for dkg_health."""
    own = own_health_options(AGENTS[name]) if name else {"agents": _agents_option(_of_every_agent(own_health_options))}
    return {**own, "timeout": _TIMEOUT, "require": _REQUIRE, **_SENT}


def own_setup_options(agent: Agent) -> Json:
    return {"state": STATE, **agent.location, "config": _config_option(agent), **agent.setup_options}


def own_health_options(agent: Agent) -> Json:
    return {**agent.location, **agent.health_options, "_expected": _EXPECTED}


def argument_spec(options: Json) -> Json:
    return {
        name: {
            key: argument_spec(value) if key == "options" else value
            for key, value in described.items()
            if key not in ("description", "version_added")
        }
        for name, described in options.items()
    }


def _config_option(agent: Agent) -> Json:
    return option(
        "dict", _CONFIG, default={}, options={key: setting_option(one) for key, one in agent.settings.items()}
    )


def _agents_option(each: Json) -> Json:
    each = {**each, **IF_INSTALLED}
    name = option("str", "The agent.", choices=list(AGENTS), required=True)
    description = "The agents, each as its name or as a dictionary. One may be listed once for each of its folders."
    return option("list", description, elements="dict", required=True, options={"name": name, **each})


def _of_every_agent(options_of: Callable[[Agent], Json]) -> Json:
    owners: dict[str, dict[str, Json]] = {}
    for name, agent in AGENTS.items():
        for key, one in options_of(agent).items():
            owners.setdefault(key, {})[name] = one
    merged = {}
    for key, by_agent in owners.items():
        description = " ".join(dict.fromkeys(one["description"] for one in by_agent.values()))
        only = "" if len(by_agent) == len(AGENTS) else f"For {', '.join(f'V({name})' for name in by_agent)}. "
        merged[key] = {**next(iter(by_agent.values())), "description": only + description}
    return merged
