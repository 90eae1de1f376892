"""The tool table, as Hermes wants it: schemas to offer, and answers as JSON text."""

from __future__ import annotations

import json

from dkg_runtime.errors import DkgError, NodeUnavailableError
from dkg_runtime.memory.outbox import Outbox
from dkg_runtime.text import Json
from dkg_runtime.tools import guards
from dkg_runtime.tools.table import TOOLS

from . import writes
from .profile import Profile


def offered(profile: Profile) -> list[str]:
    """A tool whose guard is closed is hidden. Each call checks its guard again."""
    try:
        settings = profile.settings()
    except DkgError:
        return []
    closed = [guard for guard in (guards.PUBLISH, guards.ADMIN) if guards.refusal(guard, settings)]
    return [name for name, tool in TOOLS.items() if tool.guard not in closed]


def call(profile: Profile, name: str, arguments: Json) -> str:
    try:
        if name not in TOOLS:
            raise DkgError(f"There is no tool named {name}.")
        result = (
            _remember(profile, arguments) if name == "dkg_memory" else TOOLS[name].call(profile.settings(), arguments)
        )
    except DkgError as error:
        result = {"error": str(error)}
    return json.dumps(result, ensure_ascii=False)


def _remember(profile: Profile, arguments: Json) -> Json:
    """After the facts that are still waiting, or in line behind them if the node is down."""
    settings = profile.settings()
    writes.deliver(settings)
    try:
        return TOOLS["dkg_memory"].call(settings, arguments)
    except NodeUnavailableError as error:
        Outbox(settings).put_fact(arguments)
        return {"success": True, "queued": True, "note": f"It is saved, and reaches the node later. {error}"}
