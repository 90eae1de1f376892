"""What is particular to Codex: its servers are in TOML, and it runs a hook only once the developer trusts it."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from .._setup.installed import Layout
from .._setup.json_splice import BYTE_ORDER_MARK, DocumentError
from .._setup.resources import Part
from .._setup.splice import Splice
from .._shared import disk
from .._shared.connections import CODEX, SERVER_NAME
from .._shared.errors import Fault
from .._shared.text import Json, as_object
from .codex_config import CodexConfig
from .hook_entries import HookEntries, ServerEntry
from .spliced_agent import SplicedAgent

REQUIREMENTS = Path("/etc/codex/requirements.toml")

_ASK = "That is the developer's choice: ask them"


class Codex(SplicedAgent):
    agent = CODEX
    package = "@openai/codex"
    _ours: HookEntries  # for the file that has our hooks
    _beside: Json  # all that it holds
    _adds_warning = False

    @classmethod
    def entries(cls, layout: Layout) -> tuple[HookEntries, ServerEntry]:
        return HookEntries(CODEX, layout.agent_dir / "hooks.json"), CodexConfig(layout.agent_dir / "config.toml")

    def splices(self) -> tuple[Splice, Splice]:
        """Codex warns at each start if both files have hooks, so ours go where the developer's are."""
        server, hooks = super().splices()
        entry, config, in_json = CodexConfig(self.server_entry.path, holds_hooks=True), server.found, hooks.found.value
        is_there, has_others = bool(entry.hooks.found(config.value)), entry.hooks.has_others(config.value)
        belongs_there = is_there and has_others if self.hook_entries.has_others(in_json) else is_there or has_others
        if self.has_hooks and belongs_there and entry.can_hold_hooks(config.text, config.value):
            self._ours, self._beside = entry.hooks, config.value
            return Splice(self.context, entry), Splice(self.context, self.hook_entries, is_wanted=False)
        self._ours, self._beside = (entry.hooks, config.value) if is_there else (self.hook_entries, in_json)
        self._adds_warning = self.has_hooks and belongs_there
        return server, hooks

    def review(self, whole: Part, state: str) -> None:
        super().review(whole, state)
        if state == "present" and self._adds_warning:
            whole.notes_on_change.append(
                f"Codex will warn at each start that both {self.server_entry.path} and {self.hook_entries.path} have "
                "hooks. Once those in the first are written as [[hooks.EVENT]] tables, a run moves ours there."
            )

    def hooks_off(self) -> Iterator[Fault]:
        fix = f"{_ASK}, or set codex_adapter_memory_mode to tools-only."
        if _lacks_hooks(self.server.found.value):
            yield Fault(
                f"[features] in {self.server_entry.path} switches hooks off, so nothing is recalled or stored.", fix
            )
        for event, state in self._hook_states().items():
            if state.get("enabled") is False:
                yield Fault(f"Our {event} hook is switched off in Codex's /hooks.", fix)
        required = self._requirements
        if _lacks_hooks(required) or required.get("allow_managed_hooks_only") is True:
            key = "[features]" if _lacks_hooks(required) else "allow_managed_hooks_only"
            yield self.switched_off_by_administrator(key, REQUIREMENTS)
        yield from map(self.ignored_because, self._flaws_in_hooks())

    def _flaws_in_hooks(self) -> Iterator[str]:
        if self._ours is not self.hook_entries:
            return
        if self.hooks.found.text.startswith(BYTE_ORDER_MARK):
            yield "it starts with a byte order mark"
        yield from (
            f"it has the key {json.dumps(key)}" for key in self.hooks.found.value if key not in ("description", "hooks")
        )
        if any("type" not in hook for _place, hook in self.hook_entries.every(self.hooks.found.value)):
            yield 'a hook in it has no "type"'

    def server_off(self) -> Iterator[Fault]:
        if self.server_entry.own(self.server.found.value).get("enabled") is False:
            yield Fault(
                f"Our server is switched off in {self.server_entry.path}, so Codex has no memory tools.", f"{_ASK}."
            )
        if isinstance(allowed := self._requirements.get("mcp_servers"), dict):
            command = as_object(as_object(allowed.get(SERVER_NAME)).get("identity")).get("command")
            if as_object(command).get("executable", command) != CODEX.server["command"]:
                yield self.server_barred_by_administrator("[mcp_servers]", REQUIREMENTS)

    @cached_property
    def _requirements(self) -> Json:
        with suppress(DocumentError):
            return self.server_entry.parse(disk.read_text(REQUIREMENTS))
        return {}

    def untrusted(self) -> list[Fault]:
        states = self._hook_states()
        lacking = [one for one in CODEX.hook_groups if states.get(one, {}).get("trusted_hash") != _hash(one)]
        if not lacking:
            return []
        loss = (
            "is told no fix when a command fails"
            if lacking == [CODEX.after_command]
            else "neither recalls nor stores by itself"
        )
        detail = f"Codex has not been told to trust our hooks, so it {loss}."
        return [Fault(detail, "Only the developer can: type /hooks in Codex, and trust those that name dkg-fleet.")]

    def unhooking_notes(self) -> Iterator[str]:
        for event, group, place in self._ours.found(self._beside):
            groups = self._beside["hooks"][event]
            beside = len(groups[group]["hooks"]) - 1
            if place < beside or (not beside and group < len(groups) - 1):
                yield f"Later {event} hooks move up, so Codex skips them until /hooks trusts them again."

    def _hook_states(self) -> dict[str, Json]:
        """Codex resolves the links to its folder if CODEX_HOME names it, and not otherwise."""
        stored = as_object(as_object(self.server.found.value.get("hooks")).get("state"))
        folders, states = (os.path.realpath(self.layout.agent_dir), self.layout.agent_dir), {}
        for event, (group, place) in self._ours.in_force(self._beside).items():
            keys = (f"{folder}/{self._ours.path.name}:{_label(event)}:{group}:{place}" for folder in folders)
            states[event] = next((as_object(stored[key]) for key in keys if key in stored), {})
        return states


def _lacks_hooks(config: Json) -> bool:
    features = as_object(config.get("features"))
    return features.get("hooks", features.get("codex_hooks")) is False


def _label(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


def _hash(event: str) -> str:
    """As Codex computes it. Asking Codex would take a second, and it would write in its folder."""
    definition = {"event_name": _label(event), **CODEX.hook_groups[event], "hooks": [{**CODEX.hook, "async": False}]}
    return (
        "sha256:" + hashlib.sha256(json.dumps(definition, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    )
