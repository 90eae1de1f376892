"""The health check on what the node holds: is it all still there?"""

from __future__ import annotations

from pathlib import Path

from .._engine.parallel import Deadline
from .._install.node_api import OperatorClient
from .._runtime.account_paths import AccountPaths
from .._runtime.errors import DkgError, Fault
from .._runtime.memory import witness
from .._runtime.memory.erased import unfinished_erase
from .._runtime.node.address import NodeAccess
from .checks import Check, Skipped


def memory_check(home: Path, node: NodeAccess, deadline: Deadline) -> Check | Skipped:
    account = AccountPaths(home)
    if unfinished := unfinished_erase(account):
        return Check.of("memory", [Fault(unfinished, "So does dkg.fleet.dkg_memory_archive with state: erased.")], "")
    try:
        loss = witness.loss(account, OperatorClient(node, deadline.left))
    except DkgError:
        return Skipped("memory", "the node cannot be asked")
    return Check.of("memory", [loss] if loss else [], "Nothing that was stored is known to be missing.")
