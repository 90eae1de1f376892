"""dkg_node_info: what is public about a node, whether it runs or not."""

from __future__ import annotations

from typing import Any

from . import install, service, wallets
from .commands import Commands
from .config import NodeConfig, Settings
from .daemon import Daemon
from .identity import Identity


def describe(commands: Commands) -> dict[str, Any]:
    dkg_home = commands.dkg_home
    config = NodeConfig.observe(dkg_home)
    daemon = Daemon.observe(config or NodeConfig.fresh(dkg_home, Settings()))
    identity, nodejs = Identity.observe(dkg_home), install.nodejs_version(commands)
    return {
        "changed": False,
        "dkg_home": str(dkg_home),
        "configured": config is not None,
        "running": daemon.is_running,
        "answers": daemon.answers,
        "daemon_url": config and daemon.url,
        "name": config and config.name,
        "network": config and config.network,
        "peer_id": daemon.status.get("peerId"),
        "multiaddrs": daemon.status.get("multiaddrs", []),
        "agent_address": identity.agent_address,
        "wallet_addresses": wallets.read_addresses(dkg_home),
        "versions": {"node": daemon.version, "cli": install.cli_version(commands), "nodejs": nodejs},
        "service": service.describe(service.observe(commands.account, dkg_home, is_wanted=None)),
        "backed_up": identity.is_backed_up(dkg_home),
        "unmet_requirements": list(install.unmet_requirements(commands, nodejs)),
    }
