"""What the plugin registers, with whichever of Hermes' two loaders has found it."""

from __future__ import annotations

from typing import Any

from . import tools_only
from .profile import Profile
from .provider import DkgMemoryProvider


def register(context: Any) -> None:
    profile = Profile.current()
    if profile.is_tools_only:
        tools_only.register(context)
    elif hasattr(context, "register_memory_provider"):
        context.register_memory_provider(DkgMemoryProvider(profile))
