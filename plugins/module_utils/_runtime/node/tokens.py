"""The node's tokens, and where each came from."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from .. import disk

MINIMUM_LENGTH = 16


@dataclass(frozen=True)
class Token:
    source: str
    value: str = field(repr=False)

    @classmethod
    def found(cls, source: str, value: object) -> Token | None:
        return cls(source, value.strip()) if isinstance(value, str) and value.strip() else None

    @property
    def can_be_sent(self) -> bool:
        return self.value.isascii() and self.value.isprintable()

    @property
    def flaw(self) -> str | None:
        if len(self.value) < MINIMUM_LENGTH:
            return f"The token in {self.source} is too short: it needs at least {MINIMUM_LENGTH} characters."
        if not self.can_be_sent:
            return f"The token in {self.source} is not one line of ASCII, so it cannot be sent."
        return None


def changed_since_start(dkg_home: Path) -> bool:
    """The node accepts a new token at once, but presents the old one to a bridge until it is restarted."""
    try:
        return (dkg_home / "auth.token").stat().st_mtime > (dkg_home / "api.port").stat().st_mtime
    except OSError:
        return False


def read_tokens(dkg_home: Path) -> list[Token]:
    """Every token that the node accepts. The first is the one that it presents to a bridge."""
    path = dkg_home / "auth.token"
    lines = (line.strip() for line in disk.read_text(path).splitlines())
    return [Token(str(path), line) for line in lines if line and not line.startswith("#")]
