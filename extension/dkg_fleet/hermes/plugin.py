"""What the plugin registers, with whichever of Hermes' two loaders has found it."""

from __future__ import annotations

from typing import Any

from . import tools_only
from .profile import Profile
from .provider import DkgMemoryProvider


def register(context: Any) -> None:
    profile = Profile.current()
    # In later releases both contexts take every registration, but only that of providers keeps one.
    collects_provider = hasattr(context, "provider")
    if profile.is_tools_only and not collects_provider:
        tools_only.register(context)
    elif not profile.is_tools_only and hasattr(context, "register_memory_provider"):
        context.register_memory_provider(DkgMemoryProvider(profile))
