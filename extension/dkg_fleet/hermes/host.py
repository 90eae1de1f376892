"""What Hermes knows of the running turn and does not pass to a plugin. Only the turn's own thread can ask."""

from __future__ import annotations

import sys
import traceback
from pathlib import Path
from typing import Any

from ..shared.paths import working_directory

_NODE_UI = "This conversation is coming from the DKG Node UI Hermes integration."


def session_variable(name: str) -> str | None:
    """None if nothing has set it."""
    from gateway.session_context import get_session_env

    value: str | None = get_session_env(f"HERMES_{name}", None)
    return value


def serves_many_sessions() -> bool:
    from gateway.session_context import session_context_engaged

    return bool(session_context_engaged())


def working_folder() -> Path:
    from agent.runtime_cwd import resolve_agent_cwd

    try:
        # An editor's session has its folder on the agent alone.
        return Path(getattr(_calling_agent(), "session_cwd", None) or resolve_agent_cwd())
    except OSError:
        return working_directory()


def terminal_key() -> str:
    """Under which Hermes records the folder of this session's terminal."""
    from tools.approval import get_current_session_key

    return str(get_current_session_key(default="") or getattr(_calling_agent(), "_current_task_id", ""))


def terminal_folders(key: str) -> tuple[Path, ...]:
    """Where a `cd` has taken it, in a release that records that. Any thread can ask."""
    recorded = getattr(sys.modules.get("tools.terminal_tool"), "get_session_cwd", None)
    return (Path(folder),) if key and recorded and (folder := recorded(key)) else ()


def is_asked_by_the_node() -> bool:
    return str(getattr(_calling_agent(), "ephemeral_system_prompt", "")).startswith(_NODE_UI)


def transcript() -> Path | None:
    """The database that has this session. A gateway may keep several profiles' sessions in one."""
    path = getattr(getattr(_calling_agent(), "_session_db", None), "db_path", None)
    return Path(path) if path else None


def _calling_agent() -> Any:
    """No argument of a provider, and no hook that it may register, leads to the agent, so look among the callers."""
    found = (frame.f_locals.get("agent") for frame, _line in traceback.walk_stack(None))
    return next((agent for agent in found if hasattr(agent, "ephemeral_system_prompt")), None)
