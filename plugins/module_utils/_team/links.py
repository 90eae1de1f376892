"""Finding each other again after a restart. A node takes a new port each time, and dials only whom its config names."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from .._node.commands import Commands
from .._node.config import NodeConfig
from .._node.daemon import Daemon
from .._setup import engine
from .._setup.engine import Plan, Step
from .._setup.teams import TeamRecord
from .._shared import disk
from .._shared.errors import DkgError

_DIRECT = re.compile(r"/ip[46]/[^/]+/tcp/(\d+)/p2p/\w+")


def listen_port(multiaddrs: Iterable[str]) -> int | None:
    return next((int(match[1]) for match in map(_DIRECT.fullmatch, multiaddrs) if match), None)


def converge(commands: Commands, peers: Sequence[str], *, timeout: float, check_mode: bool) -> Plan:
    """The port that is fixed is the one in use, so that what the other nodes were told stays true."""
    dkg_home = commands.dkg_home
    ours, config = TeamRecord.observe(dkg_home).peers, NodeConfig.observe(dkg_home)
    daemon = Daemon.observe(config) if config else None
    port = listen_port(daemon.status.get("multiaddrs", ())) if daemon and peers else None

    def changes_to(values: dict[str, Any]) -> dict[str, Any]:
        found = values.get("bootstrapPeers") or []
        if not isinstance(found, list):
            raise DkgError(f"bootstrapPeers in the config in {dkg_home} is not a list. Make it one, and run again.")
        kept = [peer for peer in found if peer in peers or peer not in ours]
        wanted = [*kept, *(peer for peer in peers if peer not in kept)]
        fixed = {"listenPort": port} if port and not values.get("listenPort") else {}
        return {**fixed, **({"bootstrapPeers": wanted} if wanted != found else {})}

    plan = Plan()
    if (changes := changes_to(config.values if config else {})) and not _is_set_by_hand(config, peers):
        if obstacle := _obstacle(commands, daemon):
            return Plan(
                problems=[
                    f"After a restart this node will not find its team, because {obstacle}. Stop the node, set "
                    f"{json.dumps(changes)} in its config in {dkg_home}, and start it."
                ]
            )

        def edit(found: NodeConfig) -> list[Step]:
            return found.setting(changes_to(found.values))

        from .._node import lifecycle  # each import adds to the time of every run

        plan = lifecycle.reconfigure(edit, commands, timeout=timeout, check_mode=check_mode)

    def note(record: TeamRecord) -> Plan:
        return Plan(list(record.steps_to(replace(record, peers=list(peers)))))

    plan.steps += engine.converge(dkg_home, lambda: TeamRecord.observe(dkg_home), note, check_mode=check_mode).steps
    return plan


def _is_set_by_hand(config: NodeConfig | None, peers: Sequence[str]) -> bool:
    """A target need not have a YAML parser."""
    text = disk.read_text(config.path) if config and config.path.suffix == ".yaml" else ""
    return bool(text) and all(word in text for word in ("listenPort", *peers))


def _obstacle(commands: Commands, daemon: Daemon | None) -> str | None:
    """A running node writes its config back from memory, so an edit takes a restart."""
    if daemon is None:
        return "it has no config.json"
    if daemon.config.path.suffix != ".json":
        return "dkg.fleet does not edit a config.yaml"
    if daemon.is_running and not (daemon.processes or daemon.config.is_ours):
        return "it runs where this account cannot restart it, as in a container"
    if daemon.is_running and not commands.find("dkg"):
        return "the dkg command, which would restart it, is in neither PATH nor bin_dirs"
    return None
