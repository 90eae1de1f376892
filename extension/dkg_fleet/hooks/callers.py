"""Whose dkg.json holds for the program that runs a hook or the MCP server."""

from __future__ import annotations

from pathlib import Path

from ..settings import Connection, connections_of
from ..shared.connections import CODING_AGENTS, CodingAgent
from ..shared.paths import AccountPaths, is_same


def folder_of(agent: CodingAgent) -> Path:
    return Path(agent.named_folder or Path.home() / agent.folder)


def connection_of(name: str | None) -> Connection | None:
    """Of an agent with several folders, the one that it runs from. With no name, the first by name."""
    home = Path.home()
    found = [one for one in connections_of(AccountPaths(home)) if name in (None, one.name)]
    if agent := CODING_AGENTS.get(name or ""):
        folder = folder_of(agent)
        return min(found, key=lambda one: not is_same(one.state.parents[1], folder), default=None)
    return min(found, key=lambda one: one.name, default=None)
