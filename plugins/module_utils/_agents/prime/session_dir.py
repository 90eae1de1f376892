"""The folder in which Prime Agent keeps this account's transcripts."""

from __future__ import annotations

import os
from pathlib import Path

from ..._edit.user_file import SIZE_LIMIT
from ..._engine.account import refuse_root_in
from ..._runtime import disk
from ..._runtime.errors import DkgError
from ..._runtime.transcripts.damage import Damage
from ..._runtime.transcripts.places import Places
from .layout import Layout

SELECTION_OPTIONS = {name: {"type": "str"} for name in ("agent_dir", "session_dir", "since", "cwd")}

_VARIABLES = ("PRIME_AGENT_SESSION_DIR", "PRIME_AGENT_CODING_AGENT_SESSION_DIR")


def find_places(layout: Layout, session_dir: str | None, damage: Damage) -> Places:
    root = _find_root(layout, session_dir, damage)
    refuse_root_in(root)
    if session_dir and not os.path.isdir(root):
        damage.note("session_dir that is no folder", str(root))
    return Places(root, layout.agent_dir, layout.account.home, damage)


def _find_root(layout: Layout, session_dir: str | None, damage: Damage) -> Path:
    for name, value in [("session_dir", session_dir), *((name, os.environ.get(name)) for name in _VARIABLES)]:
        if value:
            return layout.account.expand(value, name)
    setting = _read_settings(layout.settings, damage).get("sessionDir")
    if not (setting and isinstance(setting, str)):
        return layout.agent_dir / "sessions"
    if not setting.startswith(("/", "~")):
        raise DkgError(
            f"sessionDir in {layout.settings} is relative, so each project has its own transcripts. "
            "Name one such folder in session_dir."
        )
    return layout.account.expand(setting, f"sessionDir in {layout.settings}")


def _read_settings(path: Path, damage: Damage) -> dict[str, object]:
    """The agent, too, goes on with empty settings if it cannot read its own."""
    try:
        settings = disk.load_object(disk.read(path, SIZE_LIMIT) or b"{}")
    except DkgError:
        settings = None
    if settings is None:
        damage.note("unreadable settings, which may name a sessionDir", str(path))
    return settings or {}
