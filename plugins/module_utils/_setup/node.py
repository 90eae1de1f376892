"""Setup's side of the node: finding it, the private graphs, and an agent's record in its registry."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from .._shared import node_api
from .._shared.address import NodeAccess, Token, is_guess, is_node_url, read_announced_url, read_tokens
from .._shared.errors import DkgError
from .._shared.node_api import REGISTRY, NodeError, OperatorClient
from .._shared.node_names import DEFAULT_URL, TURNS_GRAPH
from . import redaction
from .account import Account, refuse_root_in
from .engine import Step

_TIMEOUT_SECONDS = 5.0


def find_node(
    account: Account, given: Mapping[str, Any], on_host: Mapping[str, Any], state: Mapping[str, Any]
) -> NodeAccess:
    """From the task, else from the machine, else from the last run.

    `given` is the task's part of dkg.json, and `on_host` and `state` are what the last run wrote.
    """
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


@dataclass
class PersonalGraphs:
    """The graphs that hold personal memory, created private before the node's UI or chat can create them in public.

    One serves a whole run. After any trouble the node is left alone, so that one that hangs is waited for once.

    A node that cannot be asked is no problem here: the runtime creates the graph before its first write.
    """

    problems: list[str] = field(default_factory=list)
    _has_given_up: bool = False
    _owners: dict[tuple[str, str], object] = field(default_factory=dict)

    def find_missing(self, node: NodeAccess, others: Iterable[str] = (), owner: object = None) -> list[str]:
        """Which of `others`, and of the graph that holds the turns, the node lacks. Each has one `owner`."""
        if self._has_given_up or not node.usable_tokens:
            return []
        client = OperatorClient(node, _TIMEOUT_SECONDS)
        wanted = dict.fromkeys([TURNS_GRAPH, *others])
        own = [graph for graph in wanted if self._owners.setdefault((node.url, graph), owner) is owner]
        try:
            return [graph for graph in own if not client.has_graph(graph)]
        except DkgError:
            self._has_given_up = True
            return []

    def step(self, node: NodeAccess, graph: str) -> Step:
        create = partial(self.create, node, graph)
        return Step(f"create the private graph {graph}", [create], had_effect=lambda: not self._has_given_up)

    def create(self, node: NodeAccess, graph: str) -> None:
        if self._has_given_up:
            return
        try:
            OperatorClient(node, _TIMEOUT_SECONDS).ensure_private_graph(graph)
        except DkgError as error:
            self._has_given_up = True
            self.problems.append(f"The private graph {graph} was not created. {error}")


_TIMEOUT_SECONDS = 5.0


@dataclass
class Registration:
    """An agent's record in the node's registry. Trouble with the node is remembered and reported, never raised."""

    node: NodeAccess
    agent_id: str
    record: dict[str, Any] | None = None  # None if the node could not be asked, or did not do as it was told
    problems: list[str] = field(default_factory=list)

    @cached_property
    def _client(self) -> OperatorClient:
        return OperatorClient(self.node, _TIMEOUT_SECONDS)

    @classmethod
    def observe(cls, node: NodeAccess, agent_id: str) -> Registration:
        registration = cls(node, agent_id)
        with registration._noting_trouble():
            if not node.usable_tokens:
                raise node_api.no_token(node)
            registration._call("GET", agent_id)
            registration.problems += (str(node_api.refused(node, one)) for one in registration._client.refused_tokens)
        return registration

    @property
    def is_enabled(self) -> bool:
        return self.record is not None and self.record.get("enabled") is True

    def lacks(self, wanted: Mapping[str, Any]) -> bool:
        """Each connect moves the record's time and resets its status, so only a real difference is worth one."""
        return self.record is not None and not contains(self.record, wanted)

    def connect(self, wanted: Mapping[str, Any]) -> None:
        with self._noting_trouble():
            self._call("POST", "connect", {"id": self.agent_id, **wanted})
            self._confirm(wanted)

    def disconnect(self) -> None:
        with self._noting_trouble():
            self._call("PUT", self.agent_id, {"enabled": False})
            self._confirm({"enabled": False})

    def unfinished_removal(self) -> list[str]:
        return [" ".join(["The node was not told of the removal.", *self.problems])] if self.record is None else []

    def _call(self, method: str, name: str, body: Any = None) -> None:
        self.record = self._client.call(method, f"{REGISTRY}/{name}", body).get("integration")
        if not isinstance(self.record, dict):
            raise node_api.not_a_node(self.node)

    def _confirm(self, wanted: Mapping[str, Any]) -> None:
        if self.lacks(wanted):  # the node answers 200 to some changes that it did not make
            raise NodeError(
                f"The DKG node at {self.node.url} did not take the change.", "See `dkg logs`, and run again."
            )

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except NodeError as error:
            self.record = None
            self.problems.append(str(error))


def contains(found: object, wanted: object) -> bool:
    if isinstance(wanted, Mapping):
        return isinstance(found, Mapping) and all(contains(found.get(key), value) for key, value in wanted.items())
    return found == wanted or (wanted is False and found is None)
