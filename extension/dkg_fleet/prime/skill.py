"""The functions of Prime Agent's kernel skill, one for each tool."""

from __future__ import annotations

import asyncio
import functools
import inspect
import os
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

from ..settings import Settings
from ..shared.errors import DkgError, GuardError, NodeUnavailableError, OutcomeUnknownError
from ..shared.paths import working_directory
from ..tools.table import TOOLS
from ..tools.tool import Parameter, Tool

_KEPT_SECONDS = 600

_threads = ThreadPoolExecutor()
_unclaimed: dict[str, tuple[Future[dict[str, Any]], float]] = {}


def exports(config: Path) -> dict[str, Any]:
    """All that the module `dkg` offers. `config` is the agent's dkg.json."""
    session_folder = working_directory()  # the kernel imports the skill before the model's code can change folder

    def settings() -> Settings:
        visited = (working_directory(),)
        return Settings.load(config, "prime_adapter", cwd=session_folder, visited=visited, is_ephemeral=_is_ephemeral())

    errors = (DkgError, GuardError, NodeUnavailableError, OutcomeUnknownError)
    offered: list[Any] = [*errors, *(_function(tool, settings) for tool in TOOLS.values())]
    return {one.__name__: one for one in offered}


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


def _function(tool: Tool, settings: Callable[[], Settings]) -> Callable[..., Awaitable[dict[str, Any]]]:
    signature = inspect.Signature([_declare(each) for each in tool.parameters], return_annotation=dict[str, Any])

    async def function(*args: Any, **kwargs: Any) -> dict[str, Any]:
        arguments = signature.bind(*args, **kwargs).arguments
        call = functools.partial(tool.call, settings(), arguments)
        return await (_once(repr((tool.name, arguments)), call) if tool.may_take_minutes else asyncio.to_thread(call))

    function.__name__ = function.__qualname__ = tool.name.removeprefix("dkg_")
    function.__doc__ = "\n".join([tool.about, "", *(f"{each.name}: {each.about}" for each in tool.parameters)])
    function.__dict__["__signature__"] = signature
    function.__module__ = "dkg"
    return function


async def _once(name: str, call: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Until somebody has seen the outcome of a call of this name, another one waits for that outcome.

    Prime Agent 0.10 gives a cell 60 s, and a publish that is sent twice pays twice.
    """
    if name not in _unclaimed or time.monotonic() - _unclaimed[name][1] > _KEPT_SECONDS:
        _unclaimed[name] = _threads.submit(call), time.monotonic()
    outcome = asyncio.wrap_future(_unclaimed[name][0])
    await asyncio.wait([outcome])  # unlike a bare await, this cancels nothing with the cell
    _unclaimed.pop(name, None)
    return outcome.result()
