"""A home that was renamed or copied since setup, and what the paths recorded in the old one mean in the new."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .node_names import DEFAULT_URL
from .text import Json, as_object, as_text

_PATH_LISTS = ("import_roots", "exclude_paths")
_PRIME_ENTRY = "/.dkg-adapter-prime-agent/adapter-prime-agent/index.ts"
_LOOPBACK = r"https?://(localhost|127[.\d]+|\[::1\])([:/]|$)"


class Move(NamedTuple):
    old_home: Path
    home: Path
    has_own_node: bool  # whether the node lived in the old home, rather than in a place that the operator named

    @classmethod
    def of_home(cls, state: Mapping[str, Any], home: Path, agent_dir: Path) -> Move | None:
        """For setup, which knows the account's home. Release 1.0.0 recorded only the agent's folder."""
        recorded = as_text(state.get("home"))
        return cls._from(Path(recorded), home, state) if recorded else cls.of_agent(state, home, agent_dir)

    @classmethod
    def of_agent(cls, state: Mapping[str, Any], home: Path, agent_dir: Path) -> Move | None:
        """For an agent, which may have been started with any HOME: only if its folder has come along."""
        former = former_agent_dir(state)
        if former is None or former == agent_dir or not agent_dir.is_relative_to(home):
            return None
        inside = agent_dir.relative_to(home).parts
        kept = len(former.parts) - len(inside)
        old_home = Path(*former.parts[:kept])
        is_same_place = former.parts[kept:] == inside and not old_home.is_relative_to(home)
        return cls._from(old_home, home, state) if is_same_place else None

    @classmethod
    def _from(cls, old_home: Path, home: Path, state: Mapping[str, Any]) -> Move | None:
        if old_home in (home, old_home.parent):  # everything lies in a home of /
            return None
        is_local = re.match(_LOOPBACK, as_text(state.get("daemonUrl")) or DEFAULT_URL) is not None
        dkg_home = Path(as_text(state.get("dkgHome")) or old_home)
        return cls(old_home, home, is_local and dkg_home.is_relative_to(old_home))

    def is_left_behind(self, path: Path) -> bool:
        is_in_new_home = self.home.is_relative_to(self.old_home) and path.is_relative_to(self.home)
        return path.is_relative_to(self.old_home) and not is_in_new_home

    def path(self, recorded: Any) -> Any:
        if isinstance(recorded, str) and self.is_left_behind(Path(recorded)):
            return str(self.home / Path(recorded).relative_to(self.old_home))
        return recorded

    def config(self, stored: Mapping[str, Any]) -> Json:
        """A dkg.json. The old node's address and token are dropped, as if no node had been found yet."""
        config = {key: self.path(value) if key == "dkg_home" else value for key, value in stored.items()}
        config.update(
            {key: list(map(self.path, stored[key])) for key in _PATH_LISTS if isinstance(stored.get(key), list)}
        )
        if self.has_own_node:
            config.pop("bridge_token", None)
            config["daemon_url"] = DEFAULT_URL
        return config

    def state(self, stored: Mapping[str, Any]) -> Json:
        """The setup-state.json that goes with `config`. It still shows the move."""
        return {**stored, **({"daemonUrl": DEFAULT_URL, "daemonUrlGuessed": True} if self.has_own_node else {})}


def former_agent_dir(state: Mapping[str, Any]) -> Path | None:
    """Where the agent's folder was when this setup-state.json was written, by us or by upstream."""
    profile, entry = as_object(state.get("profile")), as_text(state.get("extensionPath"))
    by_entry = entry.removesuffix(_PRIME_ENTRY) if entry.endswith(_PRIME_ENTRY) else ""
    folder = as_text(profile.get("hermesHome")) or as_text(profile.get("agentDir")) or by_entry
    return Path(folder) if folder.startswith("/") else None
