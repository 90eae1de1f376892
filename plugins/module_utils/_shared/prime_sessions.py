"""The folder in which Prime Agent keeps its transcripts."""

from __future__ import annotations

import os
from pathlib import Path

from . import disk
from .errors import DkgError
from .paths import expanded

_VARIABLES = ("PRIME_AGENT_SESSION_DIR", "PRIME_AGENT_CODING_AGENT_SESSION_DIR")
_LARGEST_SETTINGS = 64 * disk.MIB

Flaws = list[tuple[str, str]]  # what had to be left out, and where


def session_root(agent_dir: Path, home: Path, session_dir: str | None, flaws: Flaws) -> Path:
    for name, value in [("session_dir", session_dir), *((name, os.environ.get(name)) for name in _VARIABLES)]:
        if value:
            return expanded(value, home, name)
    path = agent_dir / "settings.json"
    setting = _read_settings(path, flaws).get("sessionDir")
    if not (setting and isinstance(setting, str)):
        return agent_dir / "sessions"
    if not setting.startswith(("/", "~")):
        raise DkgError(
            f"sessionDir in {path} is relative, so each project has its own transcripts. "
            "Name one such folder in session_dir."
        )
    return expanded(setting, home, f"sessionDir in {path}")


def _read_settings(path: Path, flaws: Flaws) -> dict[str, object]:
    """The agent, too, goes on with empty settings if it cannot read its own."""
    try:
        settings = disk.load_object(disk.read(path, _LARGEST_SETTINGS) or b"{}")
    except DkgError:
        settings = None
    if settings is None:
        flaws.append(("unreadable settings, which may name a sessionDir", str(path)))
    return settings or {}
