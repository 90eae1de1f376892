"""Hermes' record in the node's registry. A node has one, whatever the number of profiles."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ..._engine.steps import Step
from ..._install.registration import Registration
from ..._runtime.ownership import MANAGED_BY
from ..._runtime.text import as_object
from .config import PRIMARY
from .machine import HermesAdapterFiles

AGENT_ID = "hermes"

_TRANSPORT = {"protocol": "kind", "gatewayUrl": "gatewayUrl", "url": "bridgeUrl", "healthUrl": "healthUrl"}
_ALWAYS = ("localChat", "chatAttachments", "connectFromUi", "installNode", "nodeServedSkill")


def register(registration: Registration, installed: HermesAdapterFiles, config: Mapping[str, Any]) -> Iterator[Step]:
    layout, is_primary = installed.layout, config["memory_mode"] == PRIMARY
    metadata: dict[str, Any] = {
        "managedBy": MANAGED_BY,
        "hermesHome": str(layout.agent_dir),  # where the node reads the gateway's key
        "memoryMode": config["memory_mode"],
        "setupState": "configured",
    }
    if layout.profile or _metadata(registration.record).get("profileName"):  # a key cannot be removed, only emptied
        metadata["profileName"] = layout.profile
    memory = {"dkgPrimaryMemory": is_primary, "wmImportPipeline": is_primary}
    capabilities = {**dict.fromkeys(_ALWAYS, True), **memory}
    wanted = {"enabled": True, "transport": transport(config), "capabilities": capabilities, "metadata": metadata}
    if registration.lacks(wanted):
        yield Step(f"register with the node at {registration.node.url}", [partial(registration.connect, wanted)])


def deregister(registration: Registration, installed: HermesAdapterFiles) -> Iterator[Step]:
    state = installed.state
    came_along = [state.former_dir] if state.former_dir and state.move and state.move.has_own_node else []
    homes = [str(home) for home in (installed.layout.agent_dir, *came_along)]
    if registration.is_enabled and home_in(registration.record) in homes:
        yield installed.deregister(registration)


def transport(config: Mapping[str, Any]) -> dict[str, Any]:
    return {_TRANSPORT[key]: value for key, value in as_object(config.get("bridge")).items() if key in _TRANSPORT}


def home_in(record: object) -> object:
    return _metadata(record).get("hermesHome")


def _metadata(record: object) -> dict[str, Any]:
    return as_object(as_object(record).get("metadata"))
