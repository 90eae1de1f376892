"""The node client, with its failures worded for an operator. They quote no answer, which may hold a token."""

from __future__ import annotations

from .address import NodeAccess, Token
from .client import Node, Request
from .errors import DkgError
from .http import NoAnswerError
from .text import Json

REGISTRY = "/api/local-agent-integrations"


class NodeError(DkgError):
    """The node cannot be used now."""

    def __init__(self, detail: str, fix: str, answer: Json | None = None) -> None:
        super().__init__(f"{detail} {fix}", answer=answer)
        self.detail, self.fix = detail, fix


class TokenRefusedError(NodeError):
    pass


class OperatorClient(Node):
    def send(self, request: Request) -> Json:
        node = self.access
        if node.guessed:
            raise NodeError(
                f"No running DKG node was found: {node.dkg_home / 'api.port'} names no port, and no token is sent to "
                f"{node.url} on a guess.",
                "Start the node with `dkg start`, or set daemon_url or dkg_home, and run the playbook again.",
            )
        try:
            reply = self.exchange(request)
        except NoAnswerError as error:
            raise unreachable(node, str(error)) from None
        if reply.status in (401, 403):
            raise refused(node, node.usable_tokens[-1]) if node.usable_tokens else no_token(node)
        if reply.status not in (200, 201):
            raise NodeError(
                f"The DKG node at {node.url} answered {request.method} {request.path} with HTTP {reply.status}.",
                "Upgrade the node, or correct daemon_url." if reply.status < 500 else "See `dkg logs`, and run again.",
                reply.body,
            )
        return reply.body


def no_token(node: NodeAccess) -> NodeError:
    return NodeError(
        f"There is no token for the DKG node, in {node.dkg_home / 'auth.token'} or anywhere else.",
        "Start the node once with `dkg start`, or correct dkg_home, and run the playbook again.",
    )


def refused(node: NodeAccess, token: Token) -> NodeError:
    return TokenRefusedError(
        f"The DKG node at {node.url} refused the token in {token.source}.",
        "Run the playbook with the node's current token, or with none set, so that it is read from auth.token.",
    )


def unreachable(node: NodeAccess, cause: str) -> NodeError:
    return NodeError(
        f"The DKG node at {node.url} is not reachable ({cause}).",
        "Start it with `dkg start`, or correct daemon_url, and run the playbook again.",
    )


def not_a_node(node: NodeAccess) -> NodeError:
    return NodeError(f"The server at {node.url} does not answer like a DKG node.", "Correct daemon_url.")
