"""What the plugin registers, with whichever of Hermes' two loaders has found it."""

from __future__ import annotations

from functools import partial
from typing import Any

from dkg_runtime.text import Json
from dkg_runtime.tools.table import TOOLS

from . import command, tools
from .profile import Profile
from .provider import DkgMemoryProvider


def register(context: Any) -> None:
    profile = Profile.current()
    if not profile.is_tools_only:
        if hasattr(context, "register_memory_provider"):
            context.register_memory_provider(DkgMemoryProvider(profile))
        return
    # A provider that is not selected is never loaded, so here we are an ordinary plugin.
    for name, tool in TOOLS.items():
        context.register_tool(name, "dkg", tool.schema(), partial(_call, name), check_fn=partial(_is_offered, name))
    context.register_cli_command("dkg", "Ask the DKG node", command.declare, command.run)


def _call(name: str, arguments: Json, **_: Any) -> str:
    return tools.call(Profile.current(), name, arguments)


def _is_offered(name: str) -> bool:
    return name in tools.offered(Profile.current())
