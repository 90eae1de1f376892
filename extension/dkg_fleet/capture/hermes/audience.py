"""Who reads a session. Memory is the developer's, so whoever cannot be told is a stranger."""

from __future__ import annotations

from typing import NamedTuple

from ...shared.text import Json

OWN_PLATFORMS = ("cli", "tui", "desktop", "acp", "api_server")


class Chat(NamedTuple):
    platform: str
    user_id: str = ""
    is_direct: bool = False

    @classmethod
    def of(cls, platform: str, facts: Json) -> Chat:
        # Hermes also calls Slack's direct messages among several people `dm`.
        is_for_two = platform != "slack" or str(facts.get("chat_id")).startswith("D")
        return cls(platform, str(facts.get("user_id") or ""), facts.get("chat_type") == "dm" and is_for_two)

    def is_with_one_of(self, owners: list[str]) -> bool:
        return self.is_direct and bool(self.user_id) and f"{self.platform}:{self.user_id}" in owners
