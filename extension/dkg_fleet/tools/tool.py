"""What a tool is, and the one way in which every tool is called."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import quote

from ..capture.remember import MASKED_NOTE, require_consent
from ..settings import Settings
from ..shared import rdf
from ..shared.client import Node, request_body
from ..shared.environment import IMPORT
from ..shared.errors import DkgError
from ..shared.team_graphs import current_graph, listed_graphs
from ..shared.text import Json
from ..store.database import store_of
from ..store.tables import Tables
from ..sync.documents import documents_of
from ..sync.mirror import mark_changed
from . import guards, reserved
from .masker import Masker

QUADS = list[dict[str, str]]

_QUAD = {"type": "object", "properties": {part: {"type": "string"} for part in rdf.PARTS}, "required": list(rdf.PARTS)}
_TYPES: dict[Any, Json] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    bool: {"type": "boolean"},
    list[str]: {"type": "array", "items": {"type": "string"}},
    QUADS: {"type": "array", "items": _QUAD},
}


@dataclass(frozen=True)
class Parameter:
    name: str
    about: str
    type: Any = str
    required: bool = False
    choices: tuple[str, ...] = ()
    sent_as: str = ""
    """The node's name for it, where that is not `name` in camel case."""
    guard: str | None = None
    """Closed, it refuses this argument while the rest of the tool stays usable."""
    is_prose: bool = False
    """Free text that the node keeps or passes on, and so is masked."""

    def needed(self) -> Parameter:
        return replace(self, required=True)

    def schema(self) -> Json:
        return {
            **_TYPES[self.type],
            "description": self.about,
            **({"enum": list(self.choices)} if self.choices else {}),
        }

    def check(self, value: Any) -> None:
        kind = getattr(self.type, "__origin__", self.type)
        if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
            raise DkgError(f"{self.name} must be of type {_TYPES[self.type]['type']}, not {type(value).__name__}.")
        if self.type is str:
            rdf.require_whole_characters(value)
        if self.type == list[str] and not all(isinstance(item, str) for item in value):
            raise DkgError(f"{self.name} must be a list of strings.")
        if self.choices and value not in self.choices:
            raise DkgError(f"{self.name} must be one of {', '.join(self.choices)}.")


@dataclass(frozen=True)
class Tool:
    name: str
    about: str
    route: str
    """A method and a path, in which {name} stands for that argument."""
    parameters: tuple[Parameter, ...] = ()
    guard: str | None = None
    handler: Callable[[Call], Json] | None = None
    """For a tool that does more than send its arguments to its route."""
    may_take_minutes: bool = False
    needs_node: bool = True

    @property
    def is_read_only(self) -> bool:
        return self.route.startswith(("GET ", "POST /api/query", "POST /api/knowledge-assets/import-artifact/"))

    def schema(self) -> Json:
        """The tool as a model's API wants it described."""
        properties = {parameter.name: parameter.schema() for parameter in self.parameters}
        required = [parameter.name for parameter in self.parameters if parameter.required]
        parameters = {"type": "object", "properties": properties, "required": required}
        return {"name": self.name, "description": self.about, "parameters": parameters}

    def call(self, settings: Settings, arguments: Json) -> Json:
        arguments = {name: value for name, value in arguments.items() if value is not None}
        graph = arguments.get("context_graph_id")
        for guard in [self.guard, *(each.guard for each in self.parameters if arguments.get(each.name))]:
            guards.require_open(guard, settings, graph if isinstance(graph, str) else None)
        self._check(arguments)
        if self.route.startswith("POST /api/knowledge-assets") and "name" in arguments:
            reserved.refuse_change(settings, arguments)
        if self.guard == IMPORT or any(one.type == QUADS and one.name in arguments for one in self.parameters):
            require_consent(settings)
        if self.needs_node and isinstance(graph, str) and guards.graph_id(graph) in settings.team_graphs:
            # Those who were removed can still read the graph that has the team's name.
            arguments["context_graph_id"] = current_graph(guards.graph_id(graph), listed_graphs(settings.node()))
        call = Call(self, settings, arguments, Masker(settings))
        try:
            result = (self.handler or Call.send)(call)
        finally:
            if self.route.startswith("POST /api/knowledge-assets") and not self.is_read_only and graph:
                _note_change_of_documents(settings, guards.graph_id(graph))
        return {**result, **(MASKED_NOTE if call.masker.has_masked else {})}

    def is_offered(self, settings: Settings) -> bool:
        """A tool whose guard is closed is hidden. Each call checks its guard again."""
        return (settings.use_node or not self.needs_node) and not guards.refusal(self.guard, settings)

    def _check(self, arguments: Json) -> None:
        names = [parameter.name for parameter in self.parameters]
        if unknown := sorted(arguments.keys() - set(names)):
            raise DkgError(f"{self.name} has no argument {unknown[0]}. It takes: {', '.join(names) or 'none'}.")
        for parameter in self.parameters:
            if parameter.name in arguments:
                parameter.check(arguments[parameter.name])
            elif parameter.required:
                raise DkgError(f"{self.name} needs {parameter.name}: {parameter.about}")
        request_body(arguments)  # masking megabytes takes seconds, so too much is refused first


def _note_change_of_documents(settings: Settings, graph: str) -> None:
    """The next search compares them with the node, however lately that was done."""

    def work(tables: Tables) -> None:
        for source in documents_of(settings.node_key, graph).values():
            mark_changed(tables, source.place)

    if graph == settings.context_graph and settings.use_node:
        with suppress(DkgError):
            store_of(settings.account).write(work)


@dataclass(frozen=True)
class Call:
    tool: Tool
    settings: Settings
    arguments: Json
    masker: Masker

    @cached_property
    def node(self) -> Node:
        return self.settings.node()

    @property
    def path(self) -> str:
        return re.sub(r"\{(\w+)\}", lambda match: self._segment(match[1]), self.tool.route.split()[1])

    def values(self) -> Json:
        """The arguments that are not in the path, under the node's names."""
        values = {}
        for parameter in self.tool.parameters:
            if parameter.name in self.arguments and f"{{{parameter.name}}}" not in self.tool.route:
                name = parameter.sent_as or re.sub("_(.)", lambda match: match[1].upper(), parameter.name)
                value = self.arguments[parameter.name]
                if parameter.type == QUADS:
                    value = [self.masker.quad(quad) for quad in rdf.quads(value)]
                values[name] = self.masker.text(value) if parameter.is_prose else value
        return values

    def send(self, values: Json | None = None, *, slow: bool = False) -> Json:
        method = self.tool.route.split()[0]
        return self.node.call(method, self.path, self.values() if values is None else values, slow=slow)

    def _segment(self, name: str) -> str:
        if not self.arguments[name].strip("."):  # the node would resolve it, and so reach another route
            raise DkgError(f"{name} must not be empty or only dots.")
        return quote(self.arguments[name], safe="")
