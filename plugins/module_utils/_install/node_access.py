"""Where this user's DKG node is, and the token for it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._engine import redaction
from .._engine.account import Account, refuse_root_in
from .._runtime import disk
from .._runtime.errors import DkgError

DEFAULT_URL = "http://127.0.0.1:9200"

_URL = re.compile(
    r"https?://([A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*|\[[0-9A-Fa-f:]+\])(:(?P<port>\d{1,5}))?(/[\w./~-]*)?", re.A
)


@dataclass(frozen=True)
class Token:
    source: str
    value: str = field(repr=False)

    @classmethod
    def found(cls, source: str, value: object) -> Token | None:
        if not isinstance(value, str) or not value.strip():
            return None
        redaction.remember(value.strip())
        return cls(source, value.strip())

    @property
    def flaw(self) -> str | None:
        if len(self.value) < redaction.MINIMUM_LENGTH:
            return f"The token in {self.source} is too short: it needs at least {redaction.MINIMUM_LENGTH} characters."
        if not (self.value.isascii() and self.value.isprintable()):
            return f"The token in {self.source} is not one line of ASCII, so it cannot be sent."
        return None


@dataclass(frozen=True)
class NodeAccess:
    dkg_home: Path
    url: str
    guessed: bool  # the port may be another user's, so no token is sent there
    token: Token | None
    own_token: Token | None  # the one that the node presents to a bridge

    @property
    def usable_tokens(self) -> list[Token]:
        unique = {token.value: token for token in (self.own_token, self.token) if token and not token.flaw}
        return sorted(unique.values(), key=lambda token: token != self.token)

    @property
    def first_usable_token(self) -> Token | None:
        return next(iter(self.usable_tokens), None)


def find_node(
    account: Account, given: Mapping[str, Any], on_host: Mapping[str, Any], *, confirmed_url: str | None
) -> NodeAccess:
    """From the `given` part of dkg.json, else from the machine, else from the dkg.json `on_host`.

    `confirmed_url` is the address that an earlier run was given or read from the node.
    """
    dkg_home = find_dkg_home(account, given.get("dkg_home") or on_host.get("dkg_home"))
    own_token = read_own_token(dkg_home)
    candidates = [
        Token.found("config.bridge_token", given.get("bridge_token")),
        Token.found("DKG_API_TOKEN", os.environ.get("DKG_API_TOKEN")),
        Token.found("DKG_AUTH_TOKEN", os.environ.get("DKG_AUTH_TOKEN")),
        own_token,
        Token.found("dkg.json", on_host.get("bridge_token")),
    ]
    if given.get("daemon_url") and not is_node_url(given["daemon_url"]):
        raise DkgError(f"daemon_url is not a usable address. Give one such as {DEFAULT_URL}.")
    known = given.get("daemon_url") or read_announced_url(dkg_home)
    url = known.rstrip("/") if known else _stored_url(on_host)
    guessed = not known and _is_guess(url, confirmed_url)
    return NodeAccess(dkg_home, url, guessed, next(filter(None, candidates), None), own_token)


def installed_node(account: Account, config: Mapping[str, Any], *, confirmed_url: str | None) -> NodeAccess:
    """The node as the agent will find it from this dkg.json: the task's tokens play no part."""
    dkg_home = find_dkg_home(account, config.get("dkg_home"))
    url = _stored_url(config)
    announced = read_announced_url(dkg_home) if _is_guess(url, confirmed_url) else None
    guessed = not announced and _is_guess(url, confirmed_url)
    token = Token.found("dkg.json", config.get("bridge_token"))
    return NodeAccess(dkg_home, announced or url, guessed, token, read_own_token(dkg_home))


def _stored_url(config: Mapping[str, Any]) -> str:
    return str(config["daemon_url"]).rstrip("/") if is_node_url(config.get("daemon_url")) else DEFAULT_URL


def _is_guess(url: str, confirmed_url: str | None) -> bool:
    return url == DEFAULT_URL != confirmed_url


def is_node_url(url: object) -> bool:
    match = _URL.fullmatch(url) if isinstance(url, str) else None
    return match is not None and 0 < int(match["port"] or 80) < 65536


def find_dkg_home(account: Account, configured: object) -> Path:
    named = configured if isinstance(configured, str) and configured else os.environ.get("DKG_HOME")
    if named:
        dkg_home = account.expand(named, "The DKG home")
    else:
        # A node that is run from a source checkout lives in the second.
        dkg_home = max(account.home / ".dkg", account.home / ".dkg-dev", key=_announced_at)
    refuse_root_in(dkg_home)
    return dkg_home


def read_own_token(dkg_home: Path) -> Token | None:
    path = dkg_home / "auth.token"
    lines = (line.strip() for line in _read_text(path).splitlines())
    tokens = [Token.found(str(path), line) for line in lines if line and not line.startswith("#")]
    return tokens[0] if tokens else None


def read_announced_url(dkg_home: Path) -> str | None:
    url = "http://127.0.0.1:" + _read_text(dkg_home / "api.port").strip()
    return url if is_node_url(url) else None


def _announced_at(dkg_home: Path) -> float:
    try:
        return (dkg_home / "api.port").stat().st_mtime
    except OSError:
        return 0


def _read_text(path: Path) -> str:
    """A node whose files cannot be read is a node that we cannot reach, which is no reason to fail."""
    with suppress(DkgError):
        return (disk.read(path) or b"").decode("utf-8-sig", "replace")
    return ""
