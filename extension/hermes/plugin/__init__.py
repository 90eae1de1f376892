"""The DKG plugin. Hermes knows a memory plugin by the word MemoryProvider in this file."""

from __future__ import annotations

from typing import Any

from .release import load


def register(ctx: Any) -> None:
    load("plugin").register(ctx)
