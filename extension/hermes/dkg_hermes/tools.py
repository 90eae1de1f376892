"""The tool table, as Hermes wants it: schemas to offer, and answers as JSON text."""

from __future__ import annotations

import json

from dkg_runtime.errors import DkgError
from dkg_runtime.text import Json
from dkg_runtime.tools.table import TOOLS

from . import writes
from .profile import Profile


def offered(profile: Profile) -> list[str]:
    try:
        settings = profile.settings()
    except DkgError:
        return []
    return [name for name, tool in TOOLS.items() if tool.is_offered(settings)]


def call(profile: Profile, name: str, arguments: Json) -> str:
    try:
        if name not in TOOLS:
            raise DkgError(f"There is no tool named {name}.")
        settings = profile.settings()
        if name == "dkg_memory":  # after the facts that are still waiting
            writes.deliver(settings)
        result = TOOLS[name].call(settings, arguments)
    except DkgError as error:
        result = {"error": str(error)}
    return json.dumps(result, ensure_ascii=False)
