"""An account's memory: its store, the agents that use it, and the nodes that it is copied to."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from .settings import Connection, Settings, connections_of
from .shared.errors import DkgError
from .shared.paths import AccountPaths, is_same
from .store.database import Store, store_of
from .store.entries import Entry
from .store.replication import Outbox, routes_in
from .store.scope import EraseScope
from .store.tables import Tables

_HOOK_AGENTS_OF_1_1_0 = ("claude", "codex")


@dataclass(frozen=True)
class Memory:
    account: AccountPaths
    store: Store
    agents: Sequence[Settings]
    state_dirs: Sequence[Path] = ()  # also of removed agents, whose folders may hold an earlier release's queue
    standby: Settings | None = None  # by which the node is reached if no agent is left
    only_node: str | None = None  # the key of the one whose part of memory is meant
    gaps: Sequence[str] = ()  # why a node's own entries could not be taken in

    @classmethod
    def of(cls, account: AccountPaths, *sessions: Settings | None, agent_dirs: Iterable[Path] = ()) -> Memory:
        """`sessions` have the settings that are in force for their agents, which need not be installed."""
        connections, agents = _connections(account, agent_dirs), list(filter(None, sessions))
        for connection in connections:
            if not any(one and is_same(one.path, connection.config) for one in sessions):
                with suppress(DkgError):  # `status` and health name it
                    agents.append(connection.settings(home=account.home))
        state_dirs = [*(one.state.parent for one in connections), *(one.state_path.parent for one in agents)]
        state_dirs += (account.home / f".{name}" / f".dkg-adapter-{name}" for name in _HOOK_AGENTS_OF_1_1_0)
        return cls(account, store_of(account), agents, list(dict.fromkeys(state_dirs)))

    def with_standby(self, dkg_home: Path) -> Memory:
        standby = Settings.of_no_agent(self.account.home, dkg_home=str(dkg_home))
        return self if self.agents or not dkg_home.is_dir() else replace(self, standby=standby)

    def narrowed_to(self, name: str | None) -> Memory:
        """To the part that is on this agent's node."""
        if name is None:
            return self
        if chosen := next((one for one in self.agents if one.name in (name, f"{name}/default")), None):
            return replace(self, only_node=chosen.node_key)
        raise DkgError(
            f"No agent is called {name!r} here. There are: {', '.join(one.name for one in self.agents) or 'none'}."
        )

    @property
    def connected(self) -> list[Settings]:
        return [agent for agent in self.agents if not agent.is_disconnected]

    @cached_property
    def nodes(self) -> dict[str, list[Settings]]:
        """The agents of each, by its key."""
        by_key: dict[str, list[Settings]] = {}
        for agent in filter(None, (*self.agents, self.standby)):
            if agent.node_key and self.only_node in (None, agent.node_key):
                by_key.setdefault(agent.node_key, []).append(agent)
        return by_key

    @property
    def default_owner(self) -> str:
        """Of what belongs to no agent here."""
        candidates = [
            agent for agent in filter(None, (*self.agents, self.standby)) if self.only_node in (None, agent.node_key)
        ]
        return min(candidates, key=lambda agent: not agent.use_node).name if candidates else ""

    @property
    def retention(self) -> EraseScope | None:
        return EraseScope.of("expired", None, self.agents)

    def router(self, tables: Tables) -> Callable[[str], str]:
        """Gives the key of the node that gets an owner's entries. Empty for none."""
        current = {agent.name: agent.node_key for agent in filter(None, (*self.agents, self.standby))}
        routes, keys = {**routes_in(tables), **current}, set(current.values())
        # What a removed agent stored follows to a new node, if there is no doubt which that is.
        only = next(iter(keys)) if len(keys) == 1 else ""
        return lambda owner: routes[owner] if routes.get(owner) in (*keys, "") else only

    def selector(self, tables: Tables) -> Callable[[Entry], bool]:
        """Whether an entry is in the part that is meant."""
        node_of = self.router(tables)
        return lambda entry: self.only_node is None or node_of(entry.owner) == self.only_node

    def owners_for(self, node: str, tables: Tables) -> list[str]:
        """Of the entries that wait for it."""
        node_of = self.router(tables)
        return [owner for owner in Outbox(tables).owners() if node_of(owner) == node]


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
