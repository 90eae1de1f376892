"""What we add to the files of Claude Code and Codex: hooks in one, a server in another. Nothing here reads a file."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from ..._edit.json_document import BYTE_ORDER_MARK, Document
from ..._edit.json_member import Keys, empty_containers, with_member, without_member
from ..._engine.locks import FolderLock
from ..._runtime.coding_agents import HOOK_EVENTS, SERVER_NAME, CodingAgent
from ..._runtime.text import Json, as_object

_BLANK = "blank"  # among the empty containers: the whole text of a file that held no object


@dataclass(frozen=True)
class Entry(ABC):
    """A file's `value` is what `parse` gives. The splices are JSON's, unless an agent's own class has others."""

    empty: ClassVar[bytes] = b"{}\n"

    agent: CodingAgent
    path: Path
    lock: FolderLock | None = None
    is_backed_up: bool = True

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def mark(self) -> str:
        """By which the entry is known in a file that no longer parses."""

    @abstractmethod
    def places(self, value: Json) -> list[Keys]:
        """Of all that is ours."""

    @abstractmethod
    def changes(self, value: Json) -> list[tuple[Keys, Any]]:
        """What has still to be set."""

    @abstractmethod
    def shown(self, value: Json) -> Json:
        """For the diff, so nothing that the developer wrote."""

    def surplus(self, value: Json) -> list[Keys]:
        """Those of `places` that should not be there."""
        return []

    def is_taken(self, value: Json) -> bool:
        """Whether what stands in our place is not as we write it, and so may be the developer's."""
        return False

    def parse(self, text: str) -> Json:
        return Document.parse(text).value

    def undo(self, text: str) -> Json:
        """What `added` would overwrite."""
        if _is_blank(text):
            return {_BLANK: text}
        return empty_containers(text, (keys for keys, _value in self.changes(self.parse(text))))

    def added(self, text: str, value: Json) -> str:
        if _is_blank(text):
            text = "{}\r\n" if "\r\n" in text else "{}\n"
        for keys, wanted in self.changes(value):
            text = with_member(text, keys, wanted)
        return self._without(text, self.surplus(value), {})

    def removed(self, text: str, value: Json, undo: Json) -> str:
        text, blank = self._without(text, self.places(value), undo), undo.get(_BLANK)
        return blank if isinstance(blank, str) and _is_blank(blank) and not self.parse(text) else text

    @staticmethod
    def _without(text: str, places: list[Keys], undo: Json) -> str:
        for keys in reversed(places):
            text = without_member(text, keys, undo)
        return text


class Hooks(Entry):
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

    def in_force(self, value: Json) -> dict[str, tuple[int, int]]:
        """The first for each of our events."""
        found = reversed(self.found(value))
        return {event: (group, place) for event, group, place in found if event in HOOK_EVENTS}

    def places(self, value: Json) -> list[Keys]:
        return [_place(value, *one) for one in self.found(value)]

    def surplus(self, value: Json) -> list[Keys]:
        first = self.in_force(value)
        return [_place(value, *one) for one in self.found(value) if first.get(one[0]) != one[1:]]

    def changes(self, value: Json) -> list[tuple[Keys, Any]]:
        changes: list[tuple[Keys, Any]] = []
        first, hook = self.in_force(value), self.agent.hook
        for event in HOOK_EVENTS:
            groups = _as_list(as_object(value.get("hooks")).get(event))
            if event not in first:
                changes.append((("hooks", event, len(groups)), {"hooks": [hook]}))
                continue
            group, place = first[event]
            if groups[group]["hooks"][place] != Document.parse(json.dumps(hook)).value:
                changes.append((("hooks", event, group, "hooks", place), hook))
        return changes

    def shown(self, value: Json) -> Json:
        changed = {keys[1] for keys, _hook in self.changes(value)}
        hooks: Json = {}
        for event, _group, _place in self.found(value):
            hooks.setdefault(event, []).append({"hooks": ["(changed)" if event in changed else self.agent.hook]})
        return {"hooks": hooks} if hooks else {}


class Server(Entry):
    """A key that the developer or the agent adds to it, such as a permission, stays until the server goes."""

    name = "server"
    table = "mcpServers"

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
        return bool(self.places(value)) and self.own(value).get("args") != self.agent.server["args"]

    def changes(self, value: Json) -> list[tuple[Keys, Any]]:
        own, wanted = self.own(value), self.agent.server
        if not own:
            return [((self.table, SERVER_NAME), wanted)]
        return [((self.table, SERVER_NAME, key), one) for key, one in wanted.items() if own.get(key) != one]

    def shown(self, value: Json) -> Json:
        own = self.own(value)
        ours = {key: one if own[key] == one else "(changed)" for key, one in self.agent.server.items() if key in own}
        return {self.table: {SERVER_NAME: ours}} if self.places(value) else {}


def _place(value: Json, event: str, group: int, place: int) -> Keys:
    is_alone = len(value["hooks"][event][group]["hooks"]) == 1
    return ("hooks", event, group) if is_alone else ("hooks", event, group, "hooks", place)


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_blank(text: str) -> bool:
    return not text.removeprefix(BYTE_ORDER_MARK).strip(" \t\r\n")
