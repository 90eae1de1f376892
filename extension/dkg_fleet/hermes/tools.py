"""The tool table, as Hermes wants it: schemas to offer, and answers as JSON text."""

from __future__ import annotations

import json

from ..capture.remember import permitted_edit
from ..settings import Settings
from ..shared.errors import DkgError
from ..shared.text import Json
from ..tools.table import TOOLS
from . import own_memory, writes
from .session import Session

_MEMORY = TOOLS["dkg_memory"]


def offered(session: Session) -> list[str]:
    settings = session.settings_if_admitted()
    return [name for name, tool in TOOLS.items() if settings and tool.is_offered(settings)]


def call(session: Session, name: str, arguments: Json) -> str:
    try:
        if name not in TOOLS:
            raise DkgError(f"There is no tool named {name}.")
        settings = session.settings()
        is_personal_edit = name == _MEMORY.name and not arguments.get("team")
        result = _remember(settings, arguments) if is_personal_edit else TOOLS[name].call(settings, arguments)
    except DkgError as error:
        result = {"error": str(error)}
    return json.dumps(result, ensure_ascii=False)


def _remember(settings: Settings, arguments: Json) -> Json:
    """After the edits that upstream's provider has left."""
    writes.adopt_upstream_queues(settings)
    result = _MEMORY.call(settings, arguments)
    return {**result, **own_memory.where_it_stays(settings.agent_dir, permitted_edit(settings, arguments))}
