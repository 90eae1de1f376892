"""The route by which an agent's turns reach the node."""

from __future__ import annotations

from typing import NamedTuple

from ..shared.client import TURNS_GRAPH, Node, part_of
from ..shared.text import Json


class Channel(NamedTuple):
    route: str
    session_prefix: str  # what the node puts before a session's id

    @classmethod
    def of(cls, agent: str) -> Channel:
        """Only Prime Agent's route changes the ids, so Hermes' serves every other agent."""
        if agent == "prime":
            return cls("/api/prime-agent-channel/persist-turn", "prime-agent:dkg-ui:")
        return cls("/api/hermes-channel/persist-turn", "")

    def persist(self, node: Node, body: Json) -> bool:
        """Whether the turn was new. The node stores an id once, so sending it again is harmless."""
        node.ensure_private_graph(TURNS_GRAPH)  # or the node creates it, and its definition goes to every peer
        answer = node.call("POST", self.route, body)
        return bool(part_of(answer, "ok")) and not answer.get("duplicate")
