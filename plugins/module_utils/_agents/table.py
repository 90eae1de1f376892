"""The agents that can be connected, with the options and the dkg.json keys of each.

Argument specs, role variables and docs are made from this table. An option is Ansible's, plus its `description`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from .._shared.config import FOUND, KEPT, SETTINGS, URL, Kind, Setting, one_of
from .._shared.connections import CLAUDE, CODEX, COPILOT, GEMINI, OPENCODE, CodingAgent
from .._shared.errors import DkgError
from .._shared.text import Json

if TYPE_CHECKING:
    from .._setup.resources import Adapter

DEFAULT_AGENT = "prime"


class Agent(NamedTuple):
    title: str
    adapter: Callable[[], type[Adapter]]  # imports its declaration, so that a run compiles only the agents that it has
    settings: dict[str, Setting]
    location: Json  # the options that say where it is, its folder first
    setup_options: Json = {}  # noqa: RUF012
    health_options: Json = {}  # noqa: RUF012
    shorthands: dict[str, Setting] = {}  # noqa: RUF012  # more keys for a template, which are stored inside another
    needs_libraries: bool = False  # to read its files
    version_added: str = "2.0.0"
    has_own_role: bool = True  # and modules and a playbook. One without is connected only where it is installed

    @property
    def folder_option(self) -> str:
        return next(iter(self.location))

    @property
    def has_profiles(self) -> bool:
        return "profile" in self.location

    @property
    def keys(self) -> dict[str, Setting]:
        return {**self.settings, **self.shorthands}


def agent_named(name: str) -> Agent:
    if name not in AGENTS:
        raise DkgError(f"There is no agent {name}. Give one or more of {', '.join(AGENTS)}.")
    return AGENTS[name]


def settings_of(name: str) -> dict[str, Setting]:
    return {key: setting for key, setting in SETTINGS.items() if name in (setting.agents or [name])}


def option(kind: str, description: str, **more: object) -> Json:
    return {"type": kind, "description": description, **more}


def agent_dir(title: str, variable: str, usual: str) -> Json:
    description = f"{title}'s folder, absolute or starting with C(~/). Unset, E({variable}), else C(~/{usual})."
    return {"agent_dir": option("str", description)}


def _prime() -> type[Adapter]:
    from .prime.agent import Prime

    return Prime


def _hermes() -> type[Adapter]:
    from .hermes.agent import Hermes

    return Hermes


def _claude() -> type[Adapter]:
    from .claude import Claude

    return Claude


def _codex() -> type[Adapter]:
    from .codex import Codex

    return Codex


def _gemini() -> type[Adapter]:
    from .gemini import Gemini

    return Gemini


def _copilot() -> type[Adapter]:
    from .copilot import Copilot

    return Copilot


def _opencode() -> type[Adapter]:
    from .opencode import OpenCode

    return OpenCode


def _coding_agent(title: str, adapter: Callable[[], type[Adapter]], agent: CodingAgent) -> Agent:
    about = f"{title}'s folder. Unset, it goes by E({agent.folder_variable}), else C(~/{agent.folder})."
    return Agent(title, adapter, settings_of(agent.name), {"agent_dir": option("str", about)}, has_own_role=False)


_REGISTER = option(
    "bool", "Tell the node of the change. It passes no chat to an agent that is not registered.", default=True
)
_LOAD_RELEASE = option(
    "bool",
    "Have the installed agent load the release once, with no session, model call or stored turn. After a failure the "
    "status is V(degraded) until it loads or is replaced. It takes at most 90 seconds beyond C(timeout), and check "
    "mode leaves it out.",
    default=False,
    version_added="1.1.0",
)
_BRIDGE = {
    "gatewayUrl": option(
        "str",
        "The API server of the profile's gateway. Unset, the profile keeps its port or gets one of its own. For one "
        "that is not on loopback, C(.env) is left alone and the node needs E(DKG_HERMES_API_SERVER_KEY).",
    ),
    "url": option("str", "A chat bridge of your own, on loopback only."),
    "healthUrl": option("str", "Where the node probes. It must lie below the gateway's or the bridge's address."),
    "protocol": option("str", "Accepted, as upstream writes it. The stored value follows from the addresses."),
}
BRIDGE_SHORTHANDS = {"gateway_url": "gatewayUrl", "bridge_url": "url", "bridge_health_url": "healthUrl"}
_HERMES_SETTINGS = {
    **{key: setting for key, setting in settings_of("hermes").items() if key != "bridge_token"},
    "memory_mode": Setting(
        "provider",
        one_of("primary", "provider", "tools-only"),
        "V(provider), or its synonym V(primary), selects our memory provider. V(tools-only) leaves the selection alone "
        "and enables an ordinary plugin, which recalls and stores nothing.",
        if_unset=KEPT,
    ),
    "bridge": Setting(
        {},
        Kind(
            "a dictionary of the addresses gatewayUrl, url and healthUrl, each http or https",
            {"type": "dict", "options": _BRIDGE},
            {
                "type": "object",
                "additionalProperties": False,
                "properties": {
                    "protocol": {"enum": ["hermes-openai", "hermes-channel"]},
                    **dict.fromkeys(BRIDGE_SHORTHANDS.values(), URL.schema),
                },
            },
        ),
        "How the node's chat reaches Hermes. C(gateway_url), C(bridge_url) and C(bridge_health_url) are short for its "
        "addresses. A role gives them to the first profile only.",
        if_unset=FOUND,
        states_default=True,
    ),
}

# In the order in which they are set up.
AGENTS = {
    "prime": Agent(
        "Prime Agent",
        _prime,
        settings_of("prime"),
        agent_dir("Prime Agent", "PRIME_AGENT_CODING_AGENT_DIR", ".prime/agent"),
        setup_options={
            "preserve_settings": option(
                "bool", "Refuse, rather than take another DKG adapter out of the settings.", default=False
            ),
            "register_with_node": _REGISTER,
            "service": option(
                "str",
                "Run C(dkg-fleet serve) under the account's service manager. It gives chat and stores turns where "
                "Prime Agent loads no extensions, as from 0.10. V(auto) follows the installed agent, and changes "
                "nothing if none is found.",
                choices=["auto", "true", "false"],
                default="auto",
                version_added="1.1.0",
            ),
        },
        health_options={
            "load_release": _LOAD_RELEASE,
            "session_id": option("str", "The session to return as C(elected). If it is not live, the module fails."),
            "prune": option(
                "bool",
                "Delete the descriptors of sessions whose process is gone, once they are 30 seconds old.",
                default=False,
            ),
        },
        version_added="1.0.0",
    ),
    "hermes": Agent(
        "Hermes",
        _hermes,
        _HERMES_SETTINGS,
        {
            "hermes_home": option(
                "str",
                "Hermes' folder, or one profile's, absolute or starting with C(~/). Unset, E(HERMES_HOME), else "
                "C(~/.hermes).",
            ),
            "profile": option(
                "str",
                "The name of a profile, whose folder is C(profiles/NAME) below Hermes' own. V(default) is that folder "
                "itself. C(hermes profile use) plays no part.",
            ),
            "hermes_python": option(
                "str", "The interpreter that Hermes runs on. Unset, it is found from the C(hermes) command."
            ),
        },
        setup_options={
            "preserve_provider": option("bool", "Refuse, rather than replace another memory provider.", default=False),
            "restore_provider": option(
                "bool",
                "With the state V(disconnected), bring the former provider back. V(absent) always does.",
                default=False,
            ),
            "register_with_node": _REGISTER,
            "shares_machine": option(
                "bool",
                "Other accounts on this machine run Hermes too. A profile that needs a port then gets one made from "
                "the uid, from 20000 up, and not the 8642 that each of them would claim.",
                default=False,
            ),
            "mode_b": option(
                "dict",
                "A server for Prismer's Mode B contract, inside the profile's gateway. It asks for no key, and the "
                "agent has a terminal, so it answers only this account, on 127.0.0.1.",
                default={},
                options={
                    "enabled": option(
                        "bool", "Install it. Otherwise it is removed, and refuses all requests at once.", default=False
                    ),
                    "port": option("int", "Its port.", default=8765),
                    "allow_unverified_peers": option(
                        "bool",
                        "Enable it even where the account behind a connection cannot be told, which is anywhere but "
                        "Linux and WSL2. Every local user can then use the agent there.",
                        default=False,
                    ),
                },
            ),
        },
        health_options={"load_release": _LOAD_RELEASE},
        shorthands={
            key: Setting("", URL, _BRIDGE[name]["description"], if_unset=FOUND)
            for key, name in BRIDGE_SHORTHANDS.items()
        },
        needs_libraries=True,
        version_added="1.0.0",
    ),
    "claude": Agent(
        "Claude Code",
        _claude,
        settings_of("claude"),
        agent_dir("Claude Code", CLAUDE.folder_variable, CLAUDE.folder),
        version_added="1.1.0",
    ),
    "codex": Agent(
        "Codex",
        _codex,
        settings_of("codex"),
        agent_dir("Codex", CODEX.folder_variable, CODEX.folder),
        needs_libraries=True,
        version_added="1.1.0",
    ),
    "gemini": _coding_agent("Gemini CLI", _gemini, GEMINI),
    "copilot": _coding_agent("Copilot CLI", _copilot, COPILOT),
    "opencode": _coding_agent("OpenCode", _opencode, OPENCODE),
}
