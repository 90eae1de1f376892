"""What we add to the files of an agent that takes hooks and an MCP server: hooks in one, a server in another."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from .._setup.json_splice import Document, Keys
from .._setup.locks import FolderLock
from .._setup.splice import Entry
from .._shared.connections import SERVER_NAME, CodingAgent
from .._shared.text import Json, as_object


class _AgentEntry(Entry):
    def __init__(
        self, agent: CodingAgent, path: Path, lock: FolderLock | None = None, *, is_backed_up: bool = True
    ) -> None:
        super().__init__(path, lock, is_backed_up=is_backed_up)
        self.agent = agent


class HookEntries(_AgentEntry):
    """Ours are known by their command line. They go last, since Codex ties its trust to a hook's position."""

    name = "hooks"

    @property
    def mark(self) -> str:
        return json.dumps(self.agent.hook["command"])

    @staticmethod
    def every(value: Json) -> Iterator[tuple[tuple[str, int, int], Json]]:
        """Each hook of the file, after its event, its group and its place in the group."""
        for event, groups in as_object(value.get("hooks")).items():
            for group, members in enumerate(_as_list(groups)):
                for place, hook in enumerate(_as_list(as_object(members).get("hooks"))):
                    yield (event, group, place), as_object(hook)

    def found(self, value: Json) -> list[tuple[str, int, int]]:
        return [where for where, hook in self.every(value) if hook.get("command") == self.agent.hook["command"]]

    def has_others(self, value: Json) -> bool:
        return len(list(self.every(value))) > len(self.found(value))

    def in_force(self, value: Json) -> dict[str, tuple[int, int]]:
        """The first for each of our events."""
        found = reversed(self.found(value))
        return {event: (group, place) for event, group, place in found if event in self.agent.hook_groups}

    def places(self, value: Json) -> list[Keys]:
        return [_place(value, *one) for one in self.found(value)]

    def surplus(self, value: Json) -> list[Keys]:
        first = self.in_force(value)
        return [_place(value, *one) for one in self.found(value) if first.get(one[0]) != one[1:]]

    def changes(self, value: Json) -> list[tuple[Keys, Any]]:
        changes: list[tuple[Keys, Any]] = []
        first, hook = self.in_force(value), self.agent.hook
        for event, ours in self.agent.hook_groups.items():
            groups = _as_list(as_object(value.get("hooks")).get(event))
            if event not in first:
                changes.append((("hooks", event, len(groups)), ours))
                continue
            group, place = first[event]
            if groups[group]["hooks"][place] not in (hook, Document.parse(json.dumps(hook)).value):
                changes.append((("hooks", event, group, "hooks", place), hook))
        return changes

    def shown(self, value: Json) -> Json:
        changed = {keys[1] for keys, _hook in self.changes(value)}
        hooks: Json = {}
        for event, _group, _place in self.found(value):
            ours = self.agent.hook_groups.get(event, {"hooks": [self.agent.hook]})
            hooks.setdefault(event, []).append({"hooks": ["(changed)"]} if event in changed else ours)
        return {f"hooks.{event}": groups for event, groups in hooks.items()}


class ServerEntry(_AgentEntry):
    """A key that the developer or the agent adds to it, such as a permission, stays until the server goes."""

    name = "server"
    table = "mcpServers"
    first_keys: ClassVar[Json] = {}  # which the developer may change

    @property
    def mark(self) -> str:
        return json.dumps(self.agent.server["args"][-1])

    def servers(self, value: Json) -> Json:
        return as_object(value.get(self.table))

    def own(self, value: Json) -> Json:
        return as_object(self.servers(value).get(SERVER_NAME))

    def places(self, value: Json) -> list[Keys]:
        return [(self.table, SERVER_NAME)] if SERVER_NAME in self.servers(value) else []

    def is_taken(self, value: Json) -> bool:
        return SERVER_NAME in self.servers(value) and self.own(value).get("args") != self.agent.server["args"]

    def changes(self, value: Json) -> list[tuple[Keys, Any]]:
        own, wanted = self.own(value), self.agent.server
        if not own:
            return [((self.table, SERVER_NAME), {**wanted, **self.first_keys})]
        return [((self.table, SERVER_NAME, key), one) for key, one in wanted.items() if own.get(key) != one]

    def shown(self, value: Json) -> Json:
        own = self.own(value)
        ours = {key: one if own[key] == one else "(changed)" for key, one in self.agent.server.items() if key in own}
        return {f"{self.table}.{SERVER_NAME}": ours} if SERVER_NAME in self.servers(value) else {}


def _place(value: Json, event: str, group: int, place: int) -> Keys:
    is_alone = len(value["hooks"][event][group]["hooks"]) == 1
    return ("hooks", event, group) if is_alone else ("hooks", event, group, "hooks", place)


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
