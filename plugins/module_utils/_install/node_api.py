"""Calls to the DKG node."""

from __future__ import annotations

from typing import Any

from .._runtime.node import http
from .node_access import NodeAccess, Token

REGISTRY = "/api/local-agent-integrations"


class NodeError(Exception):
    """The node cannot be used now. Nothing that it sent is quoted, in case that holds a token."""

    def __init__(self, detail: str, fix: str) -> None:
        super().__init__(f"{detail} {fix}")
        self.detail, self.fix = detail, fix


class TokenRefusedError(NodeError):
    pass


def require_address(node: NodeAccess) -> None:
    if node.guessed:
        raise NodeError(
            f"No running DKG node was found: {node.dkg_home / 'api.port'} names no port, and no token is sent to "
            f"{node.url} on a guess.",
            "Start the node with `dkg start`, or set daemon_url or dkg_home, and run the playbook again.",
        )


def no_token(node: NodeAccess) -> NodeError:
    return NodeError(
        f"There is no token for the DKG node, in {node.dkg_home / 'auth.token'} or anywhere else.",
        "Start the node once with `dkg start`, or correct dkg_home, and run the playbook again.",
    )


def require_token(node: NodeAccess) -> Token:
    if node.first_usable_token is None:
        raise no_token(node)
    return node.first_usable_token


def call(
    node: NodeAccess, token: Token | None, method: str, route: str, *, timeout: float, body: Any = None
) -> dict[str, Any]:
    require_address(node)
    headers = {"Authorization": f"Bearer {token.value}"} if token else {}
    try:
        reply = http.call(method, node.url + route, headers=headers, timeout=timeout, body=body)
    except http.NoAnswerError as error:
        raise unreachable(node, str(error)) from None
    if token and reply.status in (401, 403):
        raise TokenRefusedError(
            f"The DKG node at {node.url} refused the token in {token.source}.",
            "Run the playbook with the node's current token, or with none set, so that it is read from auth.token.",
        )
    if reply.status != 200:
        raise NodeError(
            f"The DKG node at {node.url} answered {method} {route} with HTTP {reply.status}.",
            "Upgrade the node, or correct daemon_url." if reply.status < 500 else "See `dkg logs`, and run again.",
        )
    return reply.body


def integration_in(body: dict[str, Any], node: NodeAccess) -> dict[str, Any]:
    record = body.get("integration")
    if not isinstance(record, dict):
        raise not_a_node(node)
    return record


def unreachable(node: NodeAccess, cause: str) -> NodeError:
    return NodeError(
        f"The DKG node at {node.url} is not reachable ({cause}).",
        "Start it with `dkg start`, or correct daemon_url, and run the playbook again.",
    )


def not_a_node(node: NodeAccess) -> NodeError:
    return NodeError(f"The server at {node.url} does not answer like a DKG node.", "Correct daemon_url.")
