"""An agent's record in the node's registry. Trouble with the node is remembered and reported, never raised."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .._runtime.node.address import NodeAccess
from . import node_api
from .node_api import REGISTRY, NodeError, OperatorClient

_TIMEOUT_SECONDS = 5.0


@dataclass
class Registration:
    node: NodeAccess
    agent_id: str
    record: dict[str, Any] | None = None  # None if the node could not be asked, or did not do as it was told
    problems: list[str] = field(default_factory=list)

    @cached_property
    def _client(self) -> OperatorClient:
        return OperatorClient(self.node, _TIMEOUT_SECONDS)

    @classmethod
    def observe(cls, node: NodeAccess, agent_id: str) -> Registration:
        registration = cls(node, agent_id)
        with registration._noting_trouble():
            if not node.usable_tokens:
                raise node_api.no_token(node)
            registration._call("GET", agent_id)
            registration.problems += (str(node_api.refused(node, one)) for one in registration._client.refused_tokens)
        return registration

    @property
    def is_enabled(self) -> bool:
        return self.record is not None and self.record.get("enabled") is True

    def lacks(self, wanted: Mapping[str, Any]) -> bool:
        """Each connect moves the record's time and resets its status, so only a real difference is worth one."""
        return self.record is not None and not contains(self.record, wanted)

    def connect(self, wanted: Mapping[str, Any]) -> None:
        with self._noting_trouble():
            self._call("POST", "connect", {"id": self.agent_id, **wanted})
            self._confirm(wanted)

    def disconnect(self) -> None:
        with self._noting_trouble():
            self._call("PUT", self.agent_id, {"enabled": False})
            self._confirm({"enabled": False})

    def unfinished_removal(self) -> list[str]:
        return [" ".join(["The node was not told of the removal.", *self.problems])] if self.record is None else []

    def _call(self, method: str, name: str, body: Any = None) -> None:
        self.record = self._client.call(method, f"{REGISTRY}/{name}", body).get("integration")
        if not isinstance(self.record, dict):
            raise node_api.not_a_node(self.node)

    def _confirm(self, wanted: Mapping[str, Any]) -> None:
        if self.lacks(wanted):  # the node answers 200 to some changes that it did not make
            raise NodeError(
                f"The DKG node at {self.node.url} did not take the change.", "See `dkg logs`, and run again."
            )

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except NodeError as error:
            self.record = None
            self.problems.append(str(error))


def contains(found: object, wanted: object) -> bool:
    if isinstance(wanted, Mapping):
        return isinstance(found, Mapping) and all(contains(found.get(key), value) for key, value in wanted.items())
    return found == wanted or (wanted is False and found is None)
