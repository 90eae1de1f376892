"""An account's memory on each node that it uses: which agents write there, into which assets, through which queues."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ...capture.turns import TURNS
from ...settings import Connection, Settings, connections_of
from ...shared import queue_files
from ...shared.client import SLOW_CALL_SECONDS, Asset, Node
from ...shared.errors import DkgError
from ...shared.paths import AccountPaths
from ...sync.outbox import Outbox
from ..facts import DEFAULT_MEMORY
from ..turn_notes import NOTES


@dataclass
class Memory:
    settings: Settings  # by which the node is reached
    agents: list[Settings] = field(default_factory=list)
    queues: list[Path] = field(default_factory=list)
    other_assets: list[Asset] = field(default_factory=list)  # of facts that no agent here reads

    @property
    def account(self) -> AccountPaths:
        return self.settings.account

    @cached_property
    def node(self) -> Node:
        return self.settings.node(SLOW_CALL_SECONDS)

    @property
    def has_node(self) -> bool:
        return bool(self.agents) or self.settings.access.dkg_home.is_dir()

    @property
    def fact_assets(self) -> list[Asset]:
        """The default comes last, since it holds the removals of all."""
        own = {Asset(agent.context_graph, agent.memory_assertion) for agent in self.agents}.union(self.other_assets)
        return [*sorted(own - {DEFAULT_MEMORY}), DEFAULT_MEMORY]

    @property
    def assets(self) -> list[Asset]:
        """Whatever hides something comes after what it hides, so that a rewrite in this order uncovers nothing."""
        return [TURNS, NOTES, *self.fact_assets]

    @property
    def has_waiting_writes(self) -> bool:
        return any(map(queue_files.waiting, self.queues))

    def deliver(self) -> None:
        for agent in self.agents:
            if not agent.is_disconnected:
                Outbox(agent).deliver()


def memories_of(
    account: AccountPaths, dkg_home: Path, agent: str | None = None, agent_dirs: Iterable[Path] = ()
) -> list[Memory]:
    """With `agent`, only that on its node. `dkg_home` serves an account that has no agent."""
    connections = _connections(account, agent_dirs)
    by_node: dict[tuple[str, str], Memory] = {}
    strays = []
    for connection in connections:
        queue = connection.state.parents[1] / queue_files.FOLDER_NAME
        if not connection.config.exists():  # a removed agent leaves its unsent turns
            strays += [queue] if queue.is_dir() else []
            continue
        settings = connection.settings(home=account.home)
        url = settings.access.url.replace("//localhost", "//127.0.0.1")
        memory = by_node.setdefault((os.path.realpath(settings.access.dkg_home), url), Memory(settings))
        memory.agents.append(settings)
        memory.queues.append(queue)
    nowhere = Path(os.devnull)
    agentless = Settings("prime_adapter", nowhere, nowhere, {}, account.home, dkg_home=str(dkg_home))
    memories = list(by_node.values()) or [Memory(agentless)]
    memories[0].queues += strays
    if agent is None:
        return memories
    if chosen := [one for one in memories if {agent, f"{agent}/default"} & {each.name for each in one.agents}]:
        return chosen
    raise DkgError(f"No agent is called {agent!r} here. There are: {_names(memories) or 'none'}.")


def the_only(memories: list[Memory]) -> Memory:
    if len(memories) > 1:
        raise DkgError(f"This account's agents use different nodes. Name one agent: {_names(memories)}.")
    return memories[0]


def _names(memories: list[Memory]) -> str:
    return ", ".join(agent.name for memory in memories for agent in memory.agents)


def _connections(account: AccountPaths, agent_dirs: Iterable[Path]) -> list[Connection]:
    """Release 1.0.0 announced no agent, so the usual places are looked at too."""
    hermes = account.home / ".hermes"
    folders = [account.home / ".prime" / "agent", hermes, *sorted(hermes.glob("profiles/*")), *agent_dirs]
    by_folder: dict[str, Connection] = {}
    for connection in [*connections_of(account), *_found_in(folders)]:
        by_folder.setdefault(os.path.realpath(connection.state.parents[1]), connection)
    return list(by_folder.values())


def _found_in(folders: Iterable[Path]) -> Iterator[Connection]:
    for folder in folders:
        prime, hermes = folder / ".dkg-adapter-prime-agent", folder / ".dkg-adapter-hermes"
        if hermes.is_dir():
            profile = folder.name if folder.parent.name == "profiles" else "default"
            yield Connection(
                "hermes_adapter", folder / "dkg.json", hermes / "setup-state.json", profile, folder / ".env"
            )
        else:
            yield Connection("prime_adapter", prime / "dkg.json", prime / "setup-state.json")
