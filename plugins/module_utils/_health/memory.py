"""The health check `memory`: can the node recall and store, and is all that it held still there?"""

from __future__ import annotations

from pathlib import Path

from .._engine.parallel import Deadline, Probe
from .._runtime.account_paths import AccountPaths
from .._runtime.errors import DkgError, Fault
from .._runtime.memory.erased import unfinished_erase
from .._runtime.memory.proof import fault_in_memory
from .._runtime.node.address import NodeAccess
from .._runtime.node.client import Node
from .checks import Check, Skipped

_WELL = "The node can recall and store, and nothing that was stored is known to be missing."
_NOT_ASKED = Fault(
    "The DKG node does not answer or takes no token, so nothing is recalled or stored.",
    "Start it with `dkg start`, or correct daemon_url or dkg_home. `dkg-fleet status` says more.",
)


class MemoryCheck:
    """The probe starts when this is made. Only Prime Agent has a route of its own, so others need not give `agent`."""

    def __init__(self, home: Path, node: NodeAccess, deadline: Deadline, agent: str = "") -> None:
        self._account = AccountPaths(home)
        client = Node(node, deadline.left, deadline.at)
        self._probe: Probe[Fault | None] = Probe(deadline, lambda: self._ask(client, agent), if_late=_NOT_ASKED)

    def result(self, *, is_node_faulted: bool = False) -> Check | Skipped:
        """`is_node_faulted` if another check already says why the node cannot be asked."""
        if unfinished := unfinished_erase(self._account):
            fix = "So does dkg.fleet.dkg_memory_archive with state: erased."
            return Check.of("memory", [Fault(unfinished, fix)], "")
        fault = self._probe.result()
        if fault is _NOT_ASKED and is_node_faulted:
            return Skipped("memory", "the node cannot be asked")
        return Check.of("memory", [fault] if fault else [], _WELL)

    def _ask(self, node: Node, agent: str) -> Fault | None:
        try:
            return fault_in_memory(self._account, node, agent)
        except DkgError:
            return _NOT_ASKED


def memory_check(home: Path, node: NodeAccess, deadline: Deadline, agent: str = "") -> Check | Skipped:
    return MemoryCheck(home, node, deadline, agent).result()
