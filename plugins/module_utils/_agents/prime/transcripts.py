"""For the modules that read Prime Agent's past sessions: where those are, and by which settings they are read."""

from __future__ import annotations

import os

from ..._setup.account import Account, refuse_root_in
from ..._setup.history import described
from ..._setup.installed import Installed
from ..._setup.module import Outcome
from ..._setup.release import Release
from ..._setup.runtime import Runtime
from ..._shared.prime_sessions import Flaws, session_root
from ..._shared.text import Json
from .layout import PrimeLayout

SELECTION_OPTIONS = {name: {"type": "str"} for name in ("agent_dir", "session_dir", "since", "cwd")}


def ask_about_sessions(params: Json, function: str, arguments: Json, given: Json | None = None) -> Outcome:
    """The adapter need not be installed. `given` is the role's config, which in check mode is not on the host yet."""
    account = Account.current(params["user"])
    layout, flaws = PrimeLayout.find(account, params["agent_dir"]), Flaws()
    installed, root = (
        Installed.observe(layout),
        session_root(layout.agent_dir, account.home, params["session_dir"], flaws),
    )
    refuse_root_in(root)
    if params["session_dir"] and not os.path.isdir(root):
        flaws.append(("session_dir that is no folder", str(root)))
    sessions = {
        **described(installed, given),
        "root": str(root),
        "since": params["since"],
        "cwd": params["cwd"] and str(account.expand(params["cwd"], "cwd")),
        "flaws": flaws,
    }
    runtime = Runtime(account.home, Release.of(params["_payload"]))
    return Outcome(**runtime.call(function, {"sessions": sessions, **arguments}))
