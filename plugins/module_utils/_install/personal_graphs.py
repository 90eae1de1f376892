"""The graphs that hold personal memory, created private before the node's UI or chat can create them in public."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from .._engine.steps import Step
from .._runtime.errors import DkgError
from .._runtime.node.address import NodeAccess
from .._runtime.node.assets import TURNS_GRAPH
from .node_api import OperatorClient

_TIMEOUT_SECONDS = 5.0


@dataclass
class PersonalGraphs:
    """One for a whole run. After any trouble the node is left alone, so that one that hangs is waited for once.

    A node that cannot be asked is no problem here: the runtime creates the graph before its first write.
    """

    problems: list[str] = field(default_factory=list)
    _has_given_up: bool = False

    def find_missing(self, node: NodeAccess, others: Iterable[str] = ()) -> list[str]:
        """Which of `others`, and of the graph that holds the turns, the node lacks."""
        if self._has_given_up or not node.usable_tokens:
            return []
        client = OperatorClient(node, _TIMEOUT_SECONDS)
        try:
            return [graph for graph in dict.fromkeys([TURNS_GRAPH, *others]) if not client.has_graph(graph)]
        except DkgError:
            self._has_given_up = True
            return []

    def step(self, node: NodeAccess, graph: str) -> Step:
        create = partial(self.create, node, graph)
        return Step(f"create the private graph {graph}", [create], had_effect=lambda: not self._has_given_up)

    def create(self, node: NodeAccess, graph: str) -> None:
        if self._has_given_up:
            return
        try:
            OperatorClient(node, _TIMEOUT_SECONDS).ensure_private_graph(graph)
        except DkgError as error:
            self._has_given_up = True
            self.problems.append(f"The private graph {graph} was not created. {error}")
