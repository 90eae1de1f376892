"""dkg.json: the one description of each setting, and one agent's file as it is read for each use.

Argument specs, schemas, role defaults, templates and docs are all made from the fields of `Config`.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from . import disk
from .errors import DkgError
from .moves import Move
from .ownership import MANAGED_BY
from .text import Json, as_object

DAY_SECONDS = 86400
# Where the value of an unset key comes from: it is found on the machine, kept as it is there, or set to its default.
FOUND, KEPT, DEFAULT = "found", "kept", "default"

_Config = TypeVar("_Config", bound="Config")


class Kind(NamedTuple):
    must_be: str  # completes "VARIABLE must be ..." in an error message
    option: Json  # as in an argument spec
    schema: Json


class Setting(NamedTuple):
    default: Any
    kind: Kind
    description: str
    if_unset: str = DEFAULT
    strictest: Any = None  # for a key whose default allows something: what a value that cannot be understood means
    agents: tuple[str, ...] = ()  # those that have it, if not all
    states_default: bool = False  # in argument specs and role defaults
    version_added: str = "1.0.0"


def text_like(pattern: str, must_be: str, **option: object) -> Kind:
    return Kind(must_be, {"type": "str", **option}, {"type": "string", "pattern": pattern})


def one_of(*choices: str) -> Kind:
    must_be = f"{', '.join(choices[:-1])} or {choices[-1]}"
    return Kind(must_be, {"type": "str", "choices": list(choices)}, {"enum": list(choices)})


def list_of(item: Kind, must_be: str) -> Kind:
    return Kind(f"a list of {must_be}", {"type": "list", "elements": "str"}, {"type": "array", "items": item.schema})


URL = text_like(
    r"^https?://([A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*|\[[0-9A-Fa-f:]+\])"
    r"(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(/[A-Za-z0-9_./~-]*)?$",
    "an http or https address with no credentials or query, such as http://127.0.0.1:9200",
)
_SWITCH = Kind("true or false", {"type": "bool"}, {"type": "boolean"})
_PATH = text_like(r"^(~|~?/[^\u0000]*)$", "an absolute path, or one that starts with ~/")
_GRAPH = text_like(r"^[A-Za-z0-9_:/.@-]{1,256}$", "up to 256 letters, digits and _ : / . @ -")


def _setting(default: Any, kind: Kind, description: str, **more: Any) -> Any:
    return Setting(default, kind, description, **more)


class Config:
    """It is never changed. It is no dataclass, since importing those would add a tenth to each prompt's wait."""

    daemon_url: str = _setting(
        "",
        URL,
        "The node's address. Unset, it follows C(api.port) in the DKG home, then the host's value, then "
        "V(http://127.0.0.1:9200), which is only a guess and gets no token.",
        if_unset=FOUND,
    )
    dkg_home: str = _setting(
        "", _PATH, "The node's folder. Unset, the host's value, then E(DKG_HOME), then C(~/.dkg).", if_unset=FOUND
    )
    bridge_token: str = _setting(
        "",
        text_like("^[ -~]{16,4096}$", "one line of ASCII text, and not too short: at least 16 characters", no_log=True),
        "The admin token of this host's node. Unset, it is E(DKG_API_TOKEN), E(DKG_AUTH_TOKEN), C(auth.token) in the "
        "DKG home or the host's value, and never leaves the host.",
        if_unset=FOUND,
    )
    use_node: bool = _setting(
        True,
        _SWITCH,
        "V(false) keeps memory in the account's store alone. The node's tools and chat are off, and neither setup nor "
        "health asks for a node.",
        strictest=False,
        version_added="2.0.0",
    )
    context_graph: str = _setting("agent-context", _GRAPH, "The context graph that holds the memory.", if_unset=KEPT)
    memory_assertion: str = _setting(
        "memory",
        text_like(
            r'^[^\s/<>"{}|^`\\]{1,256}$', 'up to 256 characters, with no white space and none of / < > " { } | ^ ` \\'
        ),
        "The knowledge asset that holds the facts.",
        if_unset=KEPT,
    )
    memory_mode: str = _setting(
        "hooks",
        one_of("hooks", "tools-only"),
        "V(hooks) recalls and stores by itself, and V(tools-only) does neither.",
        if_unset=KEPT,
    )
    mcp_tools: str = _setting(
        "memory",
        one_of("memory", "all"),
        "V(memory) offers the three memory tools, and V(all) every tool whose guard is open.",
        agents=("claude", "codex", "gemini", "copilot", "opencode"),
    )
    publish_tool: str = _setting(
        "direct",
        one_of("direct", "disabled"),
        "V(disabled) closes publishing, whatever C(allow_direct_publish) says.",
        agents=("hermes",),
        states_default=True,
    )
    allow_direct_publish: bool = _setting(
        False, _SWITCH, "Let the agent publish to the chain, which is permanent and costs TRAC.", states_default=True
    )
    allow_context_graph_admin_tools: bool = _setting(
        False, _SWITCH, "Let the agent change who takes part in a context graph.", states_default=True
    )
    import_roots: list[str] = _setting(
        [],
        list_of(_PATH, "paths, each absolute or starting with ~/"),
        "The folders that the agent may import files from.",
        states_default=True,
    )
    store_turns: bool = _setting(
        True,
        _SWITCH,
        "V(false) stores no conversation, and keeps recall and facts.",
        strictest=False,
        version_added="1.1.0",
    )
    store_work: bool = _setting(
        True,
        _SWITCH,
        "A turn also keeps its commands, their exit codes, the error lines of those that failed, the paths that it "
        "changed and the branch. The node gets none of that.",
        strictest=False,
        version_added="2.0.0",
    )
    session_digest: bool = _setting(
        True,
        _SWITCH,
        "A session starts with where its project was left: the last sessions there, and its newest facts.",
        version_added="2.0.0",
    )
    import_history: bool = _setting(
        False,
        _SWITCH,
        "Each run of setup imports the agent's past sessions, as far as memory lacks them.",
        version_added="2.0.0",
    )
    exclude_paths: list[str] = _setting(
        [],
        list_of(_PATH, "paths or glob patterns, each absolute or starting with ~/"),
        "Nothing is stored or imported from a session in or below these folders. It also takes glob patterns, such as "
        "V(~/clients/*), and covers a repository's worktrees.",
        strictest=[os.sep],
        version_added="1.1.0",
    )
    recall_from: str = _setting(
        "project",
        one_of("all", "project", "profile"),
        "Binds recall and the model's searches, facts included. V(project) leaves out other projects, and V(profile) "
        "also the turns of other agents and profiles. The developer's own search sees all.",
        strictest="profile",
        version_added="1.1.0",
    )
    retention_days: int | None = _setting(
        None,
        Kind("a whole number of days, from 1 up", {"type": "int"}, {"type": ["integer", "null"], "minimum": 1}),
        "Older turns are never recalled or imported, and are erased within a day. Unset, they are kept.",
        version_added="1.1.0",
    )
    allow_sharing: bool | list[str] = _setting(
        False,
        Kind(
            "true, false, or a list of context graphs",
            {"type": "raw"},
            {"type": ["boolean", "array"], "items": _GRAPH.schema},
        ),
        "Let the agent use public graphs and shared memory. A list names the graphs that are open. Unset, those of "
        "C(team_graphs).",
        strictest=False,
        version_added="1.1.0",
    )
    allow_messaging: bool = _setting(
        False, _SWITCH, "Let the agent send messages to other nodes.", version_added="1.1.0"
    )
    team_graphs: list[str] = _setting(
        [],
        list_of(_GRAPH, "the ids of context graphs, each made of letters, digits and _:/.@-"),
        "The teams' graphs, whose shared facts the agent recalls and in which it may share one. Unset, a role takes "
        "those of the host's C(dkg_teams).",
        version_added="1.1.0",
    )
    chat_owners: list[str] = _setting(
        [],
        list_of(
            text_like(r"^[a-z][a-z0-9_-]*:[^\s*]+$", ""),
            "platform:user_id with the platform in lower case and no space or *, such as telegram:123456789",
        ),
        "Those whose direct chats count as the developer's own, each as C(platform:user_id).",
        agents=("hermes",),
        version_added="1.1.0",
    )

    def __init__(
        self,
        role: str,
        path: Path,
        state_path: Path,
        state: Json,
        home: Path | None = None,
        environment: Mapping[str, str] | None = None,
        **values: Any,
    ) -> None:
        """`role` is the Ansible role that wrote the file, whose variables a refusal names."""
        self.role, self.path, self.state_path, self.state = role, path, state_path, state
        self.home, self.environment = home or Path.home(), os.environ if environment is None else environment
        if unknown := [name for name in values if not hasattr(type(self), name)]:
            raise TypeError(f"There is no setting {unknown[0]}.")
        self._values = values
        vars(self).update({key: setting.default for key, setting in SETTINGS.items()}, **values)

    def replace(self: _Config, **changes: Any) -> _Config:
        fixed = {name: getattr(self, name) for name in ("role", "path", "state_path", "state", "home", "environment")}
        return type(self)(**{**fixed, **self._values, **changes})

    @classmethod
    def load(cls: type[_Config], path: Path, role: str, state_path: Path | None = None, **session: Any) -> _Config:
        """`state_path` is the adapter's setup-state.json, if that is not beside dkg.json."""
        config = disk.read_object(path)
        if not config:
            raise DkgError(f"{path} is missing or damaged. The operator can run the dkg.fleet.{role} role again.")
        state_path = state_path or path.with_name("setup-state.json")
        if config.get("managedBy", MANAGED_BY) != MANAGED_BY:
            # The node's Connect button has written upstream's defaults, which are open. The receipt has the policy.
            installed = as_object(disk.read_object(state_path.with_name("installed.json")).get("config"))
            config = {**config, **{key: installed.get(key) for key, one in SETTINGS.items() if one.if_unset == DEFAULT}}
        state = disk.read_object(state_path)
        if move := Move.of_agent(state, session.get("home") or Path.home(), state_path.parent.parent):
            config, state = move.config(config), move.state(state)
        return cls(role, path, state_path, state, **session, **understood(config))


SETTINGS = {key: one for key, one in vars(Config).items() if isinstance(one, Setting)}

_TYPES = {"str": str, "bool": bool, "list": list, "int": int, "raw": (bool, list)}


def understood(config: Mapping[str, Any]) -> Json:
    """The keys that the runtime reads. One of the wrong type keeps its default or, if that is open, closes."""
    valid = {key: config[key] for key in SETTINGS if _is_valid(key, config.get(key))}
    closed = {
        key: one.strictest for key, one in SETTINGS.items() if one.strictest is not None and config.get(key) is not None
    }
    return {"allow_sharing": default_sharing(valid), **closed, **valid}


def default_sharing(config: Mapping[str, Any]) -> bool | list[str]:
    return config.get("team_graphs") or False


def _is_valid(key: str, value: Any) -> bool:
    option = SETTINGS[key].kind.option
    if not isinstance(value, _TYPES[option["type"]]):  # type: ignore[arg-type]
        return False
    if key == "retention_days":  # it leads to erasing, so it is never guessed
        return value is not True and bool(value > 0)
    if key == "team_graphs":
        return all(isinstance(one, str) and one for one in value)
    return key != "recall_from" or value in option["choices"]
