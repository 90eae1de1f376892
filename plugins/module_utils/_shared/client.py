"""The node's HTTP API, and what its answers mean."""

from __future__ import annotations

import json
import math
import time
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from . import http, rdf
from .address import NodeAccess, Token
from .disk import MIB
from .errors import DkgError, NodeUnavailableError, OutcomeUnknownError
from .node_names import Asset
from .text import Json, as_object, as_text

JSON_LIMIT = 10 * MIB
REPLY_LIMIT = 64 * MIB
TRIES_WHEN_BUSY = 3
LONGEST_WAIT_SECONDS = 5
SLOW_CALL_SECONDS = 240
NO_READ_AUTHORITY = "CONTEXT_GRAPH_READ_AUTHORITY_UNAVAILABLE"
"""The code of a 503 for a graph that was neither made on the node nor found on chain. Waiting does not change it."""


class Request(NamedTuple):
    method: str
    path: str
    content: bytes | None = None
    content_type: str = "application/json"
    slow: bool = False
    """Work that takes the node minutes and goes on if we leave: publishing, sharing, importing. Never repeated."""

    @property
    def writes(self) -> bool:
        return self.method != "GET" and self.path != "/api/query"


class Node:
    """Each request gets `timeout` seconds, and all of them together end at `until` on the monotonic clock."""

    def __init__(self, access: NodeAccess, timeout: float = 30, until: float = math.inf, token_fix: str = "") -> None:
        self.access = access
        self.refused_tokens: list[Token] = []
        self._timeout, self._until, self._token_fix = timeout, until, token_fix
        self._agent_address = ""

    @property
    def agent_address(self) -> str:
        """Working memory is found only under this exact spelling; any other gives no rows and no error."""
        # Before Python 3.12 a cached_property has one lock for all instances, so one slow call would stop all threads.
        if not self._agent_address:
            self._agent_address = str(part_of(self.call("GET", "/api/agent/identity"), "agentAddress"))
        return self._agent_address

    def select(self, sparql: str, graph: str, asset: str | None, view: str = "working-memory") -> list[dict[str, str]]:
        """The rows of a query, with each term as its text."""
        rows = self.select_terms(sparql, graph, asset, view)
        return [{name: rdf.text_of(as_text(term)) for name, term in as_object(row).items()} for row in rows]

    def select_terms(self, sparql: str, graph: str, asset: str | None, view: str = "working-memory") -> list[Json]:
        scope = {"contextGraphId": graph, "view": view, "assertionName": asset, "agentAddress": self.agent_address}
        return list(part_of(self.call("POST", "/api/query", {"sparql": sparql, **scope}), "result", "bindings"))

    def call(self, method: str, path: str, values: Json | None = None, *, slow: bool = False) -> Json:
        """Send `values`, less those that are None, as the query of a GET or the body of anything else."""
        values = {key: value for key, value in (values or {}).items() if value is not None}
        if method == "GET":
            query = urlencode(
                {key: str(item).lower() if isinstance(item, bool) else item for key, item in values.items()}
            )
            return self.send(Request(method, f"{path}?{query}" if query else path))
        content = request_body(values)
        try:
            return self.send(Request(method, path, content, slow=slow))
        except DkgError as error:
            if path != "/api/query" or error.answer.get("code") != NO_READ_AUTHORITY:
                raise
        if self.has_graph(values.get("contextGraphId")):  # another writer may just have created it
            return self.send(Request(method, path, content))
        # A graph that does not exist has no rows. It is not created here, since check mode and health read too.
        return {"result": {"bindings": []}}

    def has_graph(self, graph: str | None) -> bool:
        """The list of graphs cannot tell: it leaves out one whose definition came from another node."""
        return bool(part_of(self.call("GET", "/api/context-graph/exists", {"id": graph}), "exists"))

    def ensure_private_graph(self, graph: str) -> None:
        """Create the graph if it is missing. An existing one stays as it is, since no route makes one private."""
        if self.has_graph(graph):
            return
        try:
            # With accessPolicy alone, the node announces the graph to the network with its wallet address.
            values = {"id": graph, "name": graph, "accessPolicy": 1, "private": True}
            self.call("POST", "/api/context-graph/create", values)
        except DkgError:
            if not self.has_graph(graph):  # another writer may have been first
                raise

    def send(self, request: Request) -> Json:
        try:
            reply = self.exchange(request)
            for _attempt in range(0 if request.slow else TRIES_WHEN_BUSY - 1):
                if reply.retry_after is None or reply.retry_after > min(LONGEST_WAIT_SECONDS, self._seconds):
                    break
                if reply.body.get("code") == NO_READ_AUTHORITY:
                    break
                time.sleep(reply.retry_after)
                reply = self.exchange(request)
        except http.NoAnswerError as error:
            if error.was_connected:
                raise _unanswered(request, str(error)) from None
            raise NodeUnavailableError(
                f"The DKG node at {self.access.url} is down ({error}). Try `dkg start`."
            ) from None
        if reply.status == 401:
            raise DkgError(f"The DKG node accepts no token that this machine has. {self._token_fix}".strip(), 401)
        return _result(request, reply)

    def exchange(self, request: Request) -> http.Reply:
        """The reply as it is, after trying each token that the node has not refused yet."""
        if self.access.guessed:
            raise NodeUnavailableError(
                f"The DKG node is not running: {self.access.dkg_home} has no api.port. Try `dkg start`."
            )
        tokens = self.access.usable_tokens
        for token in [token for token in tokens if token not in self.refused_tokens] or tokens[-1:]:
            reply = self._exchange(request, {"Authorization": f"Bearer {token.value}"})
            if reply.status != 401:
                break
            self.refused_tokens += [] if token in self.refused_tokens else [token]
        return reply if tokens else self._exchange(request, {})

    @property
    def _seconds(self) -> float:
        return max(min(self._timeout, self._until - time.monotonic()), 0.001)

    def _exchange(self, request: Request, headers: dict[str, str]) -> http.Reply:
        with http.exchange(
            request.method,
            self.access.url + request.path,
            headers={"Content-Type": request.content_type, **headers},
            timeout=SLOW_CALL_SECONDS if request.slow else self._seconds,
            body=request.content,
        ) as response:
            return http.read_reply(response, REPLY_LIMIT)


def request_body(values: Json) -> bytes:
    content = json.dumps(values).encode()
    if len(content) > JSON_LIMIT:
        raise DkgError(f"The request is {len(content)} bytes and the node takes {JSON_LIMIT}. Send it in parts.")
    return content


def part_of(answer: Json, *path: str) -> Any:
    """A part that the node's answer always has."""
    value: Any = answer
    for name in path:
        if not isinstance(value, dict) or value.get(name) is None:
            raise DkgError(f"The answer has no {'.'.join(path)}; is this a DKG node?", answer=answer)
        value = value[name]
    return value


def _unanswered(request: Request, reason: str) -> DkgError:
    if not request.writes:
        return NodeUnavailableError(f"The DKG node did not answer ({reason}).")
    return OutcomeUnknownError(
        f"The DKG node did not confirm the call ({reason}) but may still carry it out. Do not send it again before "
        "you have looked at the result; for a knowledge asset, read its history."
    )


def _result(request: Request, reply: http.Reply) -> Json:
    status, body = reply.status, reply.body or {"error": "the answer holds no JSON object; is this a DKG node?"}
    # The node reports some failures with 200 or 207.
    declined = any(body.get(key) is False for key in ("ok", "success", "delivered"))
    if status in (200, 201, 202) and not body.get("error") and not declined:
        return body
    code = f" [{body['code']}]" if "code" in body else ""
    reason = f"HTTP {status}: {body.get('error') or json.dumps(body)}{code}"
    if status == 207 and "contextGraphError" in body:
        raise DkgError(f"The asset WAS published; do not publish it again. A later step failed. {reason}", status, body)
    if status == 207:
        raise DkgError(f"The node did only a part of this. {reason}", status, body)
    if reply.retry_after is not None:
        busy = NodeUnavailableError(f"The node is busy; try again in {reply.retry_after} s. {reason}", status, body)
        busy.retry_after = reply.retry_after
        raise busy
    if request.slow and status >= 500:
        raise _unanswered(request, reason)
    raise DkgError(f"The DKG node refused the call. {reason}", status, body)


def write_route(asset: Asset) -> str:
    return f"/api/knowledge-assets/{quote(asset.name, safe='')}/wm/write"


def append(node: Node, asset: Asset, quads: list[dict[str, str]]) -> None:
    """A missing graph is created, private. The same quad twice is stored once."""
    if not quads:
        return
    path = write_route(asset)
    body = {"contextGraphId": asset.graph, "quads": quads}
    try:
        node.call("POST", path, body)
    except DkgError as error:
        if error.answer.get("code") != "CONTEXT_GRAPH_NOT_FOUND":
            raise
        node.ensure_private_graph(asset.graph)
        node.call("POST", path, body)
