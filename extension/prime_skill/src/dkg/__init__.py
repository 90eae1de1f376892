"""This machine's DKG node: lasting memory, shared knowledge and other agents.

Every function is async, returns a dict and raises DkgError. `help(dkg.memory)` shows the arguments of one.
"""

from __future__ import annotations

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Literal

from dkg_tools import TOOLS, DkgError, GuardError, NodeUnavailableError, OutcomeUnknownError, Settings
from dkg_tools.tool import Parameter, Tool

_INSTALL_RECORD = Path(__file__).resolve().parents[2] / ".dkg-fleet.json"


def _settings() -> Settings:
    """Read for each call, and never found through the environment, which must not be able to open a guard."""
    try:
        path = Path(json.loads(_INSTALL_RECORD.read_bytes())["config"])
    except (OSError, ValueError, KeyError):
        raise DkgError("The DKG adapter is not installed. The operator can run the dkg.fleet.prime playbook.") from None
    return Settings.load(path, "prime_adapter")


def _declare(parameter: Parameter) -> inspect.Parameter:
    default = inspect.Parameter.empty if parameter.required else None
    annotation = Literal[parameter.choices] if parameter.choices else parameter.type
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Parameter(parameter.name, kind, default=default, annotation=annotation)


def _function(tool: Tool) -> Callable[..., Awaitable[dict[str, Any]]]:
    signature = inspect.Signature([_declare(each) for each in tool.parameters], return_annotation=dict[str, Any])

    async def function(*args: Any, **kwargs: Any) -> dict[str, Any]:
        return await asyncio.to_thread(tool.call, _settings(), signature.bind(*args, **kwargs).arguments)

    function.__name__ = function.__qualname__ = tool.name.removeprefix("dkg_")
    function.__doc__ = "\n".join([tool.about, "", *(f"{each.name}: {each.about}" for each in tool.parameters)])
    function.__dict__["__signature__"] = signature
    return function


_FUNCTIONS = {function.__name__: function for function in map(_function, TOOLS.values())}
globals().update(_FUNCTIONS)

__all__ = ["DkgError", "GuardError", "NodeUnavailableError", "OutcomeUnknownError"]
__all__.extend(_FUNCTIONS)
