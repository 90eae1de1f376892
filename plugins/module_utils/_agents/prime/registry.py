"""Prime Agent's record in the node's registry, without which the node answers chat with 409."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial

from ..._engine.steps import Step
from ..._engine.tree import fingerprint
from ..._install.registration import Registration, contains
from ..._runtime.ownership import MANAGED_BY
from .machine import PrimeAdapterFiles

AGENT_ID = "prime-agent"
READY_FOR_CHAT = {"enabled": True, "capabilities": {"localChat": True}}


def register(registration: Registration, installed: PrimeAdapterFiles, memory_mode: str) -> Iterator[Step]:
    capabilities = {"localChat": True, "dkgPrimaryMemory": memory_mode == "hooks"}
    wanted = {"enabled": True, "capabilities": capabilities, "metadata": {"managedBy": MANAGED_BY}}
    if registration.lacks(wanted):
        connect = partial(registration.connect, {**wanted, "metadata": _signature(installed)})
        yield Step(f"register with the node at {registration.node.url}", [connect])


def deregister(registration: Registration, installed: PrimeAdapterFiles) -> Iterator[Step]:
    # With our files gone, only the signature shows a record that an earlier removal could not reach.
    is_ours = installed.exists or contains(registration.record, {"metadata": _signature(installed)})
    if registration.is_enabled and is_ours:
        yield installed.deregister(registration)


def _signature(installed: PrimeAdapterFiles) -> dict[str, str]:
    """The node shows metadata to anybody, so the folder is not named."""
    return {"managedBy": MANAGED_BY, "agentDirHash": fingerprint(os.fsencode(installed.layout.agent_dir))}
