"""What Hermes knows of the running turn and does not pass to a plugin. Only the turn's own thread can ask."""

from __future__ import annotations

import traceback
from pathlib import Path
from typing import Any

from dkg_runtime.paths import working_directory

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


def is_asked_by_the_node() -> bool:
    return str(getattr(_calling_agent(), "ephemeral_system_prompt", "")).startswith(_NODE_UI)


def _calling_agent() -> Any:
    """No argument of a provider, and no hook that it may register, leads to the agent, so look among the callers."""
    found = (frame.f_locals.get("agent") for frame, _line in traceback.walk_stack(None))
    return next((agent for agent in found if hasattr(agent, "ephemeral_system_prompt")), None)
