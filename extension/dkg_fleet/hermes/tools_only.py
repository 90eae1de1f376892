"""The tools as an ordinary plugin, since a provider that is not selected is never loaded.

Hermes keeps one list of such tools for all sessions and profiles, so each request is cut down to its own audience.
"""

from __future__ import annotations

from contextvars import ContextVar
from functools import partial
from typing import Any

from ..shared.text import Json, as_object, as_text
from ..sync.waking import wake_if_due
from ..tools.table import TOOLS
from . import command, notices, tools
from .profile import Profile
from .session import Session

# A tool's handler is not told the platform, but a call always follows a request.
_session: ContextVar[Session] = ContextVar("dkg_session")


def register(context: Any) -> None:
    context.register_middleware("llm_request", _before_request)
    for name, tool in TOOLS.items():
        context.register_tool(name, "dkg", tool.schema(), partial(_call, name), check_fn=partial(_may_be_offered, name))
    context.register_cli_command("dkg", "See and control DKG memory", command.declare, command.run)


def _before_request(request: Json, platform: str = "", **_: Any) -> Json:
    session = Session.current(Profile.current(), {"platform": platform or "cli"})
    _session.set(session)
    notices.show(session, platform)
    if settings := session.settings_if_admitted():
        wake_if_due(settings.account)
    hidden = TOOLS.keys() - tools.offered(session)
    for holder in (request, as_object(request.get("toolConfig"))):  # the second is Bedrock's
        if holder.get("tools"):
            holder["tools"] = [tool for tool in holder["tools"] if _name_of(tool) not in hidden]
    return {"request": request}


def _name_of(tool: Json) -> str:
    """In the form of any model's API. For Claude's subscriptions Hermes adds a prefix."""
    return as_text((tool.get("function") or tool.get("toolSpec") or tool).get("name")).removeprefix("mcp__")


def _call(name: str, arguments: Json, **_: Any) -> str:
    return tools.call(_session.get(Session(Profile.current())), name, arguments)


def _may_be_offered(name: str) -> bool:
    profile = Profile.current()
    return profile.shares_process or name in tools.offered(Session(profile, chat=None))
