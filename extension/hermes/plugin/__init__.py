"""The DKG plugin. Hermes knows a memory plugin by the word MemoryProvider in this file."""

from __future__ import annotations

from typing import Any

from .loader import load, noting_failure


def register(ctx: Any) -> None:
    plugin = load("hermes.plugin")
    with noting_failure("hermes.registration"):
        plugin.register(ctx)
