"""The node that setup connects an agent to: from the task, else from the machine, else from the last run."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._engine import redaction
from .._engine.account import Account, refuse_root_in
from .._runtime.errors import DkgError
from .._runtime.node.address import DEFAULT_URL, NodeAccess, is_guess, is_node_url, read_announced_url
from .._runtime.node.tokens import Token, read_tokens


def find_node(
    account: Account, given: Mapping[str, Any], on_host: Mapping[str, Any], state: Mapping[str, Any]
) -> NodeAccess:
    """`given` is the task's part of dkg.json, and `on_host` and `state` are what the last run wrote."""
    dkg_home = find_dkg_home(account, given.get("dkg_home") or on_host.get("dkg_home"))
    own_tokens = read_tokens(dkg_home)
    candidates = [
        Token.found("config.bridge_token", given.get("bridge_token")),
        Token.found("DKG_API_TOKEN", os.environ.get("DKG_API_TOKEN")),
        Token.found("DKG_AUTH_TOKEN", os.environ.get("DKG_AUTH_TOKEN")),
        *own_tokens,
        Token.found("dkg.json", on_host.get("bridge_token")),
    ]
    tokens = _redacted(*candidates)
    if given.get("daemon_url") and not is_node_url(given["daemon_url"]):
        raise DkgError(f"daemon_url is not a usable address. Give one such as {DEFAULT_URL}.")
    known = given.get("daemon_url") or read_announced_url(dkg_home)
    url = known.rstrip("/") if known else _stored_url(on_host)
    return NodeAccess(dkg_home, url, not known and is_guess(url, state), next(iter(tokens), None), own_tokens)


def installed_node(account: Account, config: Mapping[str, Any], state: Mapping[str, Any]) -> NodeAccess:
    """The node as the agent will find it from this dkg.json: the task's tokens play no part."""
    token = Token.found("dkg.json", config.get("bridge_token"))
    access = NodeAccess.find(find_dkg_home(account, config.get("dkg_home")), _stored_url(config), state, token)
    _redacted(token, *access.own_tokens)
    return access


def find_dkg_home(account: Account, configured: object) -> Path:
    named = configured if isinstance(configured, str) and configured else os.environ.get("DKG_HOME")
    if named:
        dkg_home = account.expand(named, "The DKG home")
    else:
        # A node that is run from a source checkout lives in the second.
        dkg_home = max(account.home / ".dkg", account.home / ".dkg-dev", key=_announced_at)
    refuse_root_in(dkg_home)
    return dkg_home


def _stored_url(config: Mapping[str, Any]) -> str:
    return str(config["daemon_url"]).rstrip("/") if is_node_url(config.get("daemon_url")) else DEFAULT_URL


def _redacted(*candidates: Token | None) -> list[Token]:
    """Those that exist, each of which is from now on starred out of the module's result."""
    tokens = [token for token in candidates if token]
    for token in tokens:
        redaction.remember(token.value)
    return tokens


def _announced_at(dkg_home: Path) -> float:
    try:
        return (dkg_home / "api.port").stat().st_mtime
    except OSError:
        return 0
