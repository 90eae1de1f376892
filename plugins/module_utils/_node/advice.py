"""What each agent's health says about the node's keys."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from .._setup.checks import Check, Skipped
from .._shared.errors import DkgError, Fault
from .config import NodeConfig
from .funding import read_funded
from .identity import Identity


def backup_check(dkg_home: Path) -> Iterator[Check | Skipped]:
    """Only for wallets that may hold something: on a mainnet, or funded through us."""
    try:
        identity = Identity.observe(dkg_home)
        config = NodeConfig.observe(dkg_home) if identity.has_keys else None
        network = (config and config.network) or ""
        is_funded = identity.has_keys and bool(read_funded(dkg_home))
    except DkgError as error:
        yield Skipped("backup", str(error))
        return
    if network.startswith("mainnet") or is_funded:
        fault = Fault(
            f"The keys of this {'funded' if is_funded else network} node, in {dkg_home}, have no backup.",
            "Set dkg_node_backup_recipients, and run the dkg.fleet.node playbook.",
        )
        faults = [] if identity.is_backed_up(dkg_home) else [fault]
        yield Check.of("backup", faults, "The node's keys have a backup.", means=None)
