"""Hermes: a plugin, a skill and a hook of ours, edits of a profile's .env and config.yaml, and a record on the node."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..._setup import redaction
from ..._setup.account import Account, find_programs
from ..._setup.checks import Finding
from ..._setup.node import Registration, contains
from ..._setup.probes import IMPORT_LOCK
from ..._setup.resources import Adapter, Context, MarkedFolder, NodeRecord, OwnedFolder, Part, Resource
from ..._shared.clock import iso_stamp
from ..._shared.errors import DkgError, Fault
from ..._shared.ownership import MANAGED_BY
from ..._shared.text import Json, as_object
from . import env, interpreter, mode_b, ports
from .api_server import EnvSplice, WantedApiServer
from .gateway import Gateway, SharedGateway, restart_advice
from .layout import PRIMARY, TOOLS_ONLY, HermesLayout, addresses_in, wanted_bridge
from .profile import Profile, folder_at, may_carry_our_edits
from .provider_selection import ProviderSplice

if TYPE_CHECKING:
    from ..._setup.health import Examination

_AGENT_ID = "hermes"
_TRANSPORT = {"protocol": "kind", "gatewayUrl": "gatewayUrl", "url": "bridgeUrl", "healthUrl": "healthUrl"}
_CAPABILITIES = ("localChat", "chatAttachments", "connectFromUi", "installNode", "nodeServedSkill")
_NOTHING_DONE = {"provider_swap": None, "backup_path": None, "gateway_url": None, "restart_needed": False}


class Hermes(Adapter):
    node_id = _AGENT_ID
    folder_option = "hermes_home"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.layout, options = cast("HermesLayout", context.installed.layout), context.options
        self._given = addresses_in(options.get("config", context.installed.config_as_installed))
        record = _Record(context, lambda: self.config)
        self.profile, self.resources = self._observe_profile(), [record]
        if not (profile := self.profile):  # an earlier removal may still not have reached the node
            return
        key = context.cache.get(self.layout.env, env.new_key)
        redaction.remember(key)
        on_host = addresses_in(context.installed.config_in_force)
        has_hook = bool(options.get("mode_b", {}).get("enabled")) and not profile.shared
        is_needed = has_hook or context.config.get("use_node") is not False
        self._server = WantedApiServer(
            profile, self._given, on_host, key, options.get("shares_machine", False), is_needed
        )
        self._folders = _folders(context, profile.folders, has_hook=has_hook)
        self._env, self._provider = EnvSplice(self._server), ProviderSplice(context, profile)
        self.resources = [*self._folders, self._env, self._provider, record]

    @classmethod
    def locate(cls, account: Account, options: Json) -> HermesLayout:
        return HermesLayout.find(account, options.get("hermes_home"), options.get("profile"))

    @classmethod
    def programs(cls, home: Path) -> list[Path]:
        return find_programs("hermes", home)

    @classmethod
    def loaders(cls, context: Context) -> list[Resource]:
        installed = context.installed
        folders = {root: folder_at(installed, root) for root in installed.layout.owned}
        return [*_folders(context, folders, has_hook="modeB" in installed.state.stored), _Restart(context)]

    @cached_property
    def config(self) -> Json:
        config = self.context.config
        bridge = wanted_bridge(self._given, self._server.on_host, self._server.url) if self._server.is_needed else {}
        return {
            **config,
            "bridge": bridge,
            "memory_mode": TOOLS_ONLY if config["memory_mode"] == TOOLS_ONLY else PRIMARY,
        }

    @property
    def is_installed(self) -> bool:
        return bool(self.profile and self.profile.has_own_files)

    def review(self, whole: Part, state: str) -> None:
        whole.result = {**_NOTHING_DONE, **whole.result, "hermes_home": str(self.layout.agent_dir)}
        if not (profile := self.profile):
            return
        if state == "present":
            self._review_setup(whole, profile)
        else:
            is_change = (
                whole.steps
                or (profile.installed.exists and state == "absent")
                or not profile.installed.state.is_disconnected
            )
            whole.result["restart_needed"] = bool(is_change and profile.gateway)
        if whole.result["restart_needed"]:
            whole.notes_on_change.append(_restart_note(profile.gateway_layout))

    def examine(self, exam: Examination) -> Iterable[Finding]:
        with IMPORT_LOCK:  # each import adds to the time of every run
            from . import health

        return health.findings(exam, self.profile) if self.profile else ()

    def examine_unconnected(self, exam: Examination) -> Iterable[Finding]:
        with IMPORT_LOCK:
            from . import health

        return health.findings_when_unconnected(exam, self.layout)

    def _observe_profile(self) -> Profile | None:
        """None where nothing of ours is or is to be, as on a machine that has no Hermes at all."""
        context, layout, is_setup = self.context, self.layout, self.context.state == "present"
        if not (is_setup or layout.may_hold_our_files() or may_carry_our_edits(layout)):
            return None
        profile, hermes = Profile.observe(context.installed), None
        if not (is_setup or profile.has_our_files):
            return None
        with suppress(DkgError):  # no state needs it to be there, and health says what is wrong with hermes_python
            hermes = interpreter.find(layout, context.options["hermes_python"])

        def is_served(folder: Path) -> bool:
            return SharedGateway.observe(HermesLayout(layout.account, folder), hermes) is not None

        if is_setup:
            can_see_peers = mode_b.needs_to_see_peers(context.options["mode_b"]) and mode_b.can_see_peers()
            profile = replace(
                profile, other_ports=ports.of_other_profiles(layout, is_served), can_see_peers=can_see_peers
            )
        return profile.with_hermes(hermes, self._given.get("gatewayUrl"))

    def _review_setup(self, whole: Part, profile: Profile) -> None:
        context, layout, config, server, old = (
            self.context,
            self.layout,
            self.config,
            self._server,
            profile.installed.state,
        )
        mode_b_settings = mode_b.wanted_settings(context.options["mode_b"], server)
        has_new_code = context.changes_release or any(folder.install().steps for folder in self._folders)
        is_enabling = config["memory_mode"] == TOOLS_ONLY and self._provider.wanted.method != "noop"
        is_starting = mode_b_settings and (
            mode_b_settings["port"] != old.part("modeB").get("port") or old.is_disconnected
        )
        needs_restart = has_new_code or server.changes or self._env.removals or is_enabling or is_starting
        restart_after = iso_stamp(context.now) if needs_restart else old.text("restartAfter")
        whole.state |= {
            "profile": {
                **({"profileName": layout.profile} if layout.profile else {}),
                "hermesHome": str(layout.agent_dir),
                "configPath": str(layout.settings),
                "stateDir": str(layout.state_dir),
                "memoryMode": config["memory_mode"],
            },
            "contextGraph": config["context_graph"],
            "memoryAssertion": config["memory_assertion"],
            "bridge": config["bridge"],
            "apiServerKeyConfigured": server.has_key,
            "restartAfter": restart_after,
            **({"modeB": mode_b_settings} if mode_b_settings else {}),
        }
        whole.result["gateway_url"] = server.url
        whole.result["restart_needed"] = profile.gateway is not None and profile.gateway.predates(restart_after)
        whole.problems += mode_b.obstacles(context.options["mode_b"], profile)
        if context.registration:
            whole.notes_on_change += map(" ".join, server.chat_obstacles())
        if config["memory_mode"] == TOOLS_ONLY and not server.may_have_key and has_new_code:
            whole.notes.append(
                "This shared gateway loads only the default profile's plugins, so that one must be tools-only too."
            )
        if (active := profile.active_profile) and not profile.installed.exists:
            whole.notes.append(
                f"A plain `hermes` uses the profile {active}. List it in hermes_adapter_profiles to connect it too."
            )


class _Restart(Resource):
    """A gateway keeps the release that it has loaded, also when another agent's run has switched it."""

    def __init__(self, context: Context) -> None:
        self._context, layout = context, cast("HermesLayout", context.installed.layout)
        candidates = (layout, HermesLayout(layout.account, layout.root))
        self._running = next((one for one in candidates if Gateway.observe(one)), None)

    def install(self) -> Part:
        if not self._context.changes_release:
            return Part()
        notes = [_restart_note(self._running)] if self._running else []
        return Part(state={"restartAfter": iso_stamp(self._context.now)}, notes_on_change=notes)


class _Record(NodeRecord):
    """A node has one, whatever the number of profiles."""

    def __init__(self, context: Context, wanted_config: Callable[[], Json]) -> None:
        super().__init__(context, _AGENT_ID)
        self._layout, self._wanted_config = cast("HermesLayout", context.installed.layout), wanted_config

    def wanted(self, registration: Registration) -> tuple[Json, Json]:
        layout, config = self._layout, self._wanted_config()
        metadata: Json = {
            "managedBy": MANAGED_BY,
            "hermesHome": str(layout.agent_dir),  # where the node reads the gateway's key
            "memoryMode": config["memory_mode"],
            "setupState": "configured",
        }
        if layout.profile or _metadata(registration.record).get("profileName"):  # a key cannot be removed, only emptied
            metadata["profileName"] = layout.profile
        memory = dict.fromkeys(("dkgPrimaryMemory", "wmImportPipeline"), config["memory_mode"] == PRIMARY)
        capabilities = {**dict.fromkeys(_CAPABILITIES, True), **memory}
        wanted = {"enabled": True, "transport": _transport(config), "capabilities": capabilities, "metadata": metadata}
        return wanted, wanted

    def is_ours(self, registration: Registration) -> bool:
        state = self.context.installed.state
        came_along = [state.former_dir] if state.former_dir and state.move and state.move.has_own_node else []
        return _metadata(registration.record).get("hermesHome") in [
            str(one) for one in (self._layout.agent_dir, *came_along)
        ]

    def checks(self, exam: Examination) -> Iterator[Finding]:
        if not exam.uses_node:
            return
        yield self.registration_check(exam, {"enabled": True})
        well = "The node sends its chat to a profile that is set up for it."
        yield exam.node.judge("routing", exam.node.record, self._routing_faults, well)

    def _routing_faults(self, answer: Json) -> Iterator[Fault]:
        record, layout = answer.get("integration"), self._layout
        home = _metadata(record).get("hermesHome")
        if not contains(record, {"enabled": True}):
            return  # the registration check says so
        if home == str(layout.agent_dir):
            if not contains(record, {"transport": _transport(self.context.installed.config_as_installed)}):
                yield Fault("The node has another address for this profile's gateway.", layout.rerun)
        elif not (isinstance(home, str) and os.path.exists(HermesLayout(layout.account, Path(home)).state)):
            yield Fault("The node's Hermes record names no profile that is set up.", layout.rerun)


def _folders(context: Context, found: Mapping[Path, MarkedFolder], *, has_hook: bool) -> list[OwnedFolder]:
    layout = cast("HermesLayout", context.installed.layout)

    def files_of(name: str, root: Path) -> dict[Path, bytes]:
        return context.release.loaders(f"hermes/{name}", root, context.account.paths.data)

    # The loader comes first, so that Hermes can start at any moment.
    plugin = dict(sorted(files_of("plugin", layout.plugin).items(), key=lambda file: file[0].name != "loader.py"))
    if context.config.get("memory_mode") == TOOLS_ONLY:
        manifest = layout.plugin / "plugin.yaml"
        plugin[manifest] = plugin[manifest].replace(b"kind: exclusive", b"kind: standalone")
    return [
        OwnedFolder(context, found[layout.plugin], plugin, "plugin", is_essential=True),
        OwnedFolder(context, found[layout.skill], files_of("skill", layout.skill), "skill"),
        OwnedFolder(context, found[layout.hook], files_of("hook", layout.hook) if has_hook else {}, "Mode B hook"),
    ]


def _restart_note(layout: HermesLayout) -> str:
    return f"The running gateway has not seen this change. {restart_advice(layout)}"


def _transport(config: Mapping[str, Any]) -> Json:
    return {_TRANSPORT[key]: value for key, value in as_object(config.get("bridge")).items() if key in _TRANSPORT}


def _metadata(record: object) -> Json:
    return as_object(as_object(record).get("metadata"))
