"""Where the account's node is, and which tokens may go there."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from . import disk
from .node_names import DEFAULT_URL
from .text import Json

MINIMUM_LENGTH = 16

_URL = re.compile(
    r"https?://([A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*|\[[0-9A-Fa-f:]+\])(:(?P<port>\d{1,5}))?(/[\w./~-]*)?", re.A
)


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


@dataclass(frozen=True)
class NodeAccess:
    dkg_home: Path
    url: str
    guessed: bool  # the port may be another user's, so nothing is sent there
    token: Token | None  # the one that was provisioned
    own_tokens: Sequence[Token]  # those in auth.token

    @classmethod
    def find(cls, dkg_home: Path, url: str, state: Mapping[str, Any], token: Token | None) -> NodeAccess:
        """From the address in a dkg.json and the setup-state.json that goes with it. api.port beats a guess."""
        guessed = is_guess(url, state)
        announced = read_announced_url(dkg_home) if guessed else None
        return cls(dkg_home, announced or url.rstrip("/"), guessed and not announced, token, read_tokens(dkg_home))

    @classmethod
    def from_json(cls, value: Json) -> NodeAccess:
        token, own = value["token"] and Token(**value["token"]), [Token(**one) for one in value["own_tokens"]]
        return cls(Path(value["dkg_home"]), value["url"], value["guessed"], token, own)

    def as_json(self) -> Json:
        return {**asdict(self), "dkg_home": str(self.dkg_home)}

    @property
    def own_token(self) -> Token | None:
        return next(iter(self.own_tokens), None)

    @property
    def usable_tokens(self) -> list[Token]:
        """In the order to try them: the provisioned one, then the node's current one."""
        unique = {token.value: token for token in (self.own_token, self.token) if token and token.can_be_sent}
        return sorted(unique.values(), key=lambda token: token != self.token)

    @property
    def first_usable_token(self) -> Token | None:
        return next(iter(self.usable_tokens), None)

    @property
    def secrets(self) -> list[str]:
        """Longest first, as one may contain another. Masking a stray short line would damage innocent text."""
        values = {token.value for token in (self.token, *self.own_tokens) if token}
        return sorted((value for value in values if len(value) >= MINIMUM_LENGTH), key=len, reverse=True)


def is_guess(url: str, state: Mapping[str, Any]) -> bool:
    """What setup recorded about this address. Where it recorded nothing, the default address is a guess."""
    recorded = state.get("daemonUrlGuessed") if state.get("daemonUrl", url) == url else None
    return recorded if isinstance(recorded, bool) else url == DEFAULT_URL


def is_node_url(url: object) -> bool:
    match = _URL.fullmatch(url) if isinstance(url, str) else None
    return match is not None and 0 < int(match["port"] or 80) < 65536


def read_announced_url(dkg_home: Path) -> str | None:
    url = "http://127.0.0.1:" + disk.read_text(dkg_home / "api.port").strip()
    return url if is_node_url(url) else None
