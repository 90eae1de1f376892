"""Who reads a running session, and where it works."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..capture.hermes.audience import OWN_PLATFORMS, Chat
from ..settings import Settings
from ..shared.errors import DkgError, GuardError
from ..shared.paths import working_directory
from ..shared.text import Json
from . import host
from .profile import Profile

_UNATTENDED_PLATFORMS = ("cron", "subagent")
_UNKNOWN = Chat("")


@dataclass(frozen=True)
class Session:
    profile: Profile
    chat: Chat | None = _UNKNOWN  # None at the developer's own terminal, editor or API
    cwd: Path = field(default_factory=working_directory)
    is_ephemeral: bool = False
    terminal: str = ""
    visited: tuple[Path, ...] = ()  # where the terminal was when the turn began

    @classmethod
    def current(cls, profile: Profile, told: Json) -> Session:
        """Call it on the turn's own thread. `told` is what Hermes gives a provider's `initialize`, or a part of it."""
        is_primary = told.get("agent_context", "primary") == "primary"
        is_ephemeral = not is_primary or told.get("platform") in _UNATTENDED_PLATFORMS
        terminal = host.terminal_key()
        visited = host.terminal_folders(terminal)
        return cls(profile, _chat_of(told), host.working_folder(), is_ephemeral, terminal, visited)

    def settings(self) -> Settings:
        """The only way from a session to the node, so that nothing gets past its audience."""
        visited = (*self.visited, *host.terminal_folders(self.terminal))
        settings = self.profile.settings(cwd=self.cwd, visited=visited, is_ephemeral=self.is_ephemeral)
        if self.chat and not self.chat.is_with_one_of(settings.chat_owners):
            raise GuardError("The DKG node is its owner's, and cannot be used from this chat.")
        return settings

    def settings_if_admitted(self) -> Settings | None:
        with suppress(DkgError):
            return self.settings()
        return None


def _chat_of(told: Json) -> Chat | None:
    platform, bound = told.get("platform"), host.session_variable("SESSION_PLATFORM")
    if target := host.session_variable("CRON_AUTO_DELIVER_PLATFORM"):
        return Chat(target)  # a job can have several targets, and Hermes names only the first
    if bound and bound not in OWN_PLATFORMS:  # also in a subagent, or a `hermes` command, that a chat has started
        return Chat.of(bound, {**told, **_bound_chat()})
    if platform == "subagent" and bound is None and host.serves_many_sessions():
        return _UNKNOWN  # its parent's variables have not reached this thread
    return None if platform in (*OWN_PLATFORMS, *_UNATTENDED_PLATFORMS) else Chat.of(str(platform), told)


def _bound_chat() -> Json:
    """Of this very message: an agent outlives the one that it was made for."""
    found = {key: host.session_variable(f"SESSION_{key.upper()}") for key in ("user_id", "chat_id", "chat_type")}
    key = (host.session_variable("SESSION_KEY") or "").split(":")  # agent:PROFILE:PLATFORM:TYPE:...
    return {**found, "chat_type": found["chat_type"] or "".join(key[3:4])}
