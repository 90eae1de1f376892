"""For the modules that read Prime Agent's past sessions: where those are, and by which settings they are read."""

from __future__ import annotations

import os
from pathlib import Path

from ..._setup.account import Account, refuse_root_in
from ..._setup.installed import Installed
from ..._setup.module import Outcome
from ..._setup.release import Release
from ..._setup.runtime import Runtime
from ..._setup.user_file import SIZE_LIMIT
from ..._shared import disk
from ..._shared.config import understood
from ..._shared.errors import DkgError
from ..._shared.text import Json
from .layout import PrimeLayout

SELECTION_OPTIONS = {name: {"type": "str"} for name in ("agent_dir", "session_dir", "since", "cwd")}
_VARIABLES = ("PRIME_AGENT_SESSION_DIR", "PRIME_AGENT_CODING_AGENT_SESSION_DIR")

Flaws = list[tuple[str, str]]  # what had to be left out, and where


def ask_about_sessions(params: Json, function: str, arguments: Json, given: Json | None = None) -> Outcome:
    """The adapter need not be installed. `given` is the role's config, which in check mode is not on the host yet."""
    account = Account.current(params["user"])
    layout, flaws = PrimeLayout.find(account, params["agent_dir"]), Flaws()
    installed, root = Installed.observe(layout), _find_root(layout, params["session_dir"], flaws)
    refuse_root_in(root)
    if params["session_dir"] and not os.path.isdir(root):
        flaws.append(("session_dir that is no folder", str(root)))
    node = installed.node() if installed.exists and given is None else installed.wanted_node(given or {})
    sessions = {
        "config": str(layout.config),
        "keys": understood({**installed.config_in_force, **(given or {})}),
        "node": node.as_json(),
        "root": str(root),
        "since": params["since"],
        "cwd": params["cwd"] and str(account.expand(params["cwd"], "cwd")),
        "flaws": flaws,
    }
    runtime = Runtime(account.home, Release.of(params["_payload"]))
    return Outcome(**runtime.call(function, {"sessions": sessions, **arguments}))


def _find_root(layout: PrimeLayout, session_dir: str | None, flaws: Flaws) -> Path:
    for name, value in [("session_dir", session_dir), *((name, os.environ.get(name)) for name in _VARIABLES)]:
        if value:
            return layout.account.expand(value, name)
    setting = _read_settings(layout.settings, flaws).get("sessionDir")
    if not (setting and isinstance(setting, str)):
        return layout.agent_dir / "sessions"
    if not setting.startswith(("/", "~")):
        raise DkgError(
            f"sessionDir in {layout.settings} is relative, so each project has its own transcripts. "
            "Name one such folder in session_dir."
        )
    return layout.account.expand(setting, f"sessionDir in {layout.settings}")


def _read_settings(path: Path, flaws: Flaws) -> dict[str, object]:
    """The agent, too, goes on with empty settings if it cannot read its own."""
    try:
        settings = disk.load_object(disk.read(path, SIZE_LIMIT) or b"{}")
    except DkgError:
        settings = None
    if settings is None:
        flaws.append(("unreadable settings, which may name a sessionDir", str(path)))
    return settings or {}
