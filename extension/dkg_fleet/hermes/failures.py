"""Giving a command's failure its fix. Hermes lets a memory provider register no hook, so this one is a plugin's."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from weakref import WeakMethod

from ..shared.text import as_object
from .recollection import Recollection

_sessions: dict[str, WeakMethod[Callable[[], Recollection | None]]] = {}
_log = logging.getLogger(__name__)


def watch(session_id: str, recollection: Callable[[], Recollection | None]) -> None:
    """For as long as the provider lives whose method that is."""

    def forget(reference: object) -> None:
        if _sessions.get(session_id) is reference:
            del _sessions[session_id]

    _register()
    _sessions[session_id] = WeakMethod(recollection, forget)


@lru_cache(maxsize=1)
def _register() -> None:
    try:
        from hermes_cli.plugins import PluginContext, PluginManifest, get_plugin_manager

        PluginContext(PluginManifest(name="dkg"), get_plugin_manager()).register_hook(
            "transform_tool_result", _with_fix
        )
    except (ImportError, AttributeError, TypeError) as error:
        _log.warning("This Hermes takes no hook of ours, so a command that fails gets no fix from memory: %s", error)


def _with_fix(tool_name: str, args: object, result: object, session_id: str = "", **_: Any) -> str | None:
    reference = _sessions.get(session_id) if tool_name == "terminal" else None
    if reference and isinstance(result, str) and (method := reference()) and (recollection := method()):
        return recollection.with_fix(as_object(args), result)
    return None
