"""The health checks on the node that every agent has: is it there, and does it take our token?"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Union

from .._shared import node_api
from .._shared.address import NodeAccess
from .._shared.errors import Fault
from .._shared.node_api import REGISTRY, NodeError, OperatorClient, TokenRefusedError
from .._shared.text import as_text
from .checks import Check, Skipped
from .probes import Cache, Deadline, Probe

Answer = Union[dict[str, Any], NodeError]


class NodeChecks:
    """The probes start when this is made."""

    def __init__(self, node: NodeAccess, agent_id: str | None, deadline: Deadline, cache: Cache) -> None:
        self._node, self._deadline, self._cache = node, deadline, cache
        self._status = self.ask("/api/status", replace(node, token=None, own_tokens=()))
        # The status is public, so it takes another route to prove a token.
        self._identity = self.ask("/api/agent/identity", replace(node, token=node.first_usable_token, own_tokens=()))
        if agent_id:  # an agent that has no chat with the node is not in its registry
            self.record = self.ask(f"{REGISTRY}/{agent_id}")

    def ask(self, route: str, access: NodeAccess | None = None) -> Probe[Answer]:
        """With each token in turn, so that a stale one hides nothing else."""

        def get() -> Answer:
            try:
                return OperatorClient(access or self._node, self._deadline.left).call("GET", route)
            except NodeError as error:
                return error

        late, asked = node_api.unreachable(self._node, "no answer in time"), access or self._node
        return self._cache.get((route, str(asked.as_json())), lambda: Probe(self._deadline, get, if_late=late))

    def judge(
        self, name: str, probe: Probe[Answer], faults_in: Callable[[dict[str, Any]], Iterable[Fault]], if_well: str
    ) -> Check | Skipped:
        answer = probe.result()
        if self._node_faults() or not self._node.usable_tokens or isinstance(answer, TokenRefusedError):
            return Skipped(name, "the node cannot be asked")
        return Check.of(name, faults_in(answer) if isinstance(answer, dict) else _faults(answer), if_well)

    def access_findings(self) -> Iterator[Check | Skipped]:
        yield Check.of("node", self._node_faults(), f"The node answers at {self._node.url}.")
        yield self._token_check()

    @property
    def is_faulted(self) -> bool:
        token = self._token_check()
        return bool(self._node_faults()) or (isinstance(token, Check) and not token.ok)

    @property
    def version(self) -> str | None:
        status = self._status.result()
        return (as_text(status.get("version")) or None) if isinstance(status, dict) else None

    def _node_faults(self) -> list[Fault]:
        status = self._status.result()
        return _faults(
            node_api.not_a_node(self._node) if isinstance(status, dict) and "peerId" not in status else status
        )

    def _token_check(self) -> Check | Skipped:
        token, missing = self._node.token, node_api.no_token(self._node)
        if token and token.flaw:
            return Check.of("token", [Fault(token.flaw, missing.fix)], "")
        if not self._node.usable_tokens:
            return Check.of("token", _faults(missing), "")
        if self._node_faults():
            return Skipped("token", "the node cannot be asked")
        return Check.of("token", _faults(self._identity.result()), "The node accepts the token.")


def _faults(answer: Answer) -> list[Fault]:
    return [Fault(answer.detail, answer.fix)] if isinstance(answer, NodeError) else []
