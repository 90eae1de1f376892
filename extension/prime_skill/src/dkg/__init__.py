"""This machine's DKG node: lasting memory, shared knowledge and other agents.

Every function is async, returns a dict and raises DkgError. `help(dkg.memory)` shows the arguments of one.
"""

from __future__ import annotations

import asyncio
import functools
import inspect
import os
from collections.abc import Awaitable, Callable
from typing import Any, Literal

import dkg_runtime
from dkg_runtime.errors import DkgError, GuardError, NodeUnavailableError, OutcomeUnknownError
from dkg_runtime.paths import working_directory
from dkg_runtime.settings import Settings
from dkg_runtime.tools.table import TOOLS
from dkg_runtime.tools.tool import Parameter, Tool

from ._long_calls import once

_SESSION_FOLDER = working_directory()  # the kernel imports the skill before any of the model's code can change folder


def _settings() -> Settings:
    session = {"cwd": _SESSION_FOLDER, "visited": (working_directory(),), "is_ephemeral": _is_ephemeral()}
    return Settings.load(vars(dkg_runtime)["CONFIG"], "prime_adapter", **session)


def _is_ephemeral() -> bool:
    """Under --no-session a kernel gets no session folder, or a temporary one once there is a sub-agent."""
    folder = os.environ.get("RLM_SESSION_DIR")
    is_told = "RLM_GLOBAL_HARNESS_STATE_DIR" in os.environ  # set together with the folder, by versions that name one
    return is_told and (not folder or "/prime-agent-rlm-" in folder)


def _declare(parameter: Parameter) -> inspect.Parameter:
    default = inspect.Parameter.empty if parameter.required else None
    annotation = Literal[parameter.choices] if parameter.choices else parameter.type
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Parameter(parameter.name, kind, default=default, annotation=annotation)


def _function(tool: Tool) -> Callable[..., Awaitable[dict[str, Any]]]:
    signature = inspect.Signature([_declare(each) for each in tool.parameters], return_annotation=dict[str, Any])

    async def function(*args: Any, **kwargs: Any) -> dict[str, Any]:
        arguments = signature.bind(*args, **kwargs).arguments
        call = functools.partial(tool.call, _settings(), arguments)
        return await (once(repr((tool.name, arguments)), call) if tool.may_take_minutes else asyncio.to_thread(call))

    function.__name__ = function.__qualname__ = tool.name.removeprefix("dkg_")
    function.__doc__ = "\n".join([tool.about, "", *(f"{each.name}: {each.about}" for each in tool.parameters)])
    function.__dict__["__signature__"] = signature
    return function


_FUNCTIONS = {function.__name__: function for function in map(_function, TOOLS.values())}
globals().update(_FUNCTIONS)

__all__ = ["DkgError", "GuardError", "NodeUnavailableError", "OutcomeUnknownError"]
__all__.extend(_FUNCTIONS)
