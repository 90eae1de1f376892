"""Giving a command's failure its fix. Hermes lets a memory provider register no hook, so this one is a plugin's."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Optional
from weakref import WeakMethod

from ..shared.text import as_object
from .recollection import Recollection

_RecollectionFor = Callable[[str], Optional[Recollection]]  # a session's id

_sessions: dict[str, WeakMethod[_RecollectionFor]] = {}
_log = logging.getLogger(__name__)


def watch(session_id: str, recollection: _RecollectionFor) -> None:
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

        context = PluginContext(PluginManifest(name="dkg"), get_plugin_manager())
        context.register_hook("transform_tool_result", _with_fix)
        context.register_hook("subagent_start", _watch_sub_agent)
    except (ImportError, AttributeError, TypeError) as error:
        _log.warning("This Hermes takes no hook of ours, so a command that fails gets no fix from memory: %s", error)


def _watch_sub_agent(parent_session_id: str = "", child_session_id: str = "", **_: Any) -> None:
    """It has no provider of its own."""
    if (reference := _sessions.get(parent_session_id)) and (method := reference()):
        watch(child_session_id, method)


def _with_fix(tool_name: str, args: object, result: object, session_id: str = "", **_: Any) -> str | None:
    reference = _sessions.get(session_id) if tool_name == "terminal" else None
    if reference and isinstance(result, str) and (method := reference()) and (recollection := method(session_id)):
        return recollection.with_fix(as_object(args), result)
    return None
