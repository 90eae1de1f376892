"""Can the node be read and written? Asked through the routes that do so, and without writing anything."""

from __future__ import annotations

import re
from contextlib import suppress

from ..settings import Settings
from ..shared.client import NO_READ_AUTHORITY, Node, write_route
from ..shared.errors import DkgError, Fault
from ..shared.text import as_text
from ..store.places import NOTES

NODE_VERSION = (10, 0, 18)
"""What our client is written for. Which earlier release first had each route is not known."""

_QUERY = "/api/query"
_PATIENCE_SECONDS = 5


def require_answer(settings: Settings) -> None:
    """Asked first, so that a node that hangs is not given the minutes that real work may take."""
    settings.node(_PATIENCE_SECONDS).agent_address  # noqa: B018  # pylint: disable=expression-not-assigned


def fault_in_replica(node: Node) -> Fault | None:
    """Raises DkgError if the node is down or takes no token. No answer is quoted, since it may hold a secret."""
    node.agent_address  # noqa: B018  # pylint: disable=pointless-statement
    try:
        node.select("SELECT ?s WHERE { ?s ?p ?o } LIMIT 1", *NOTES)
    except DkgError as error:
        return _fault(node, _QUERY, error, "it cannot be compared with the store")
    try:
        node.call("POST", write_route(NOTES), {})
    except DkgError as error:
        if error.status != 400:  # with which a route that works refuses an empty request
            return _fault(node, write_route(NOTES), error, "it gets no copy of memory")
    return None


def _fault(node: Node, route: str, error: DkgError, consequence: str) -> Fault:
    if error.status in (400, 404, 405):
        return _mismatch(node, route, consequence)
    if error.status == 403:
        return Fault(f"The DKG node denies our token {route}, so {consequence}.", "Use the token in its auth.token.")
    if error.answer.get("code") == NO_READ_AUTHORITY:
        return Fault(
            f"The DKG node cannot tell who may read the memory's graph, so {consequence}.",
            "It has no record of creating the graph, or cannot reach its chain. See `dkg logs`.",
        )
    answer = f"answers {route} with HTTP {error.status}" if error.status else f"gives no usable answer to {route}"
    return Fault(
        f"The DKG node runs, but {answer}, so {consequence}.",
        "Its store may be down. See `dkg logs`, and restart it: `dkg stop`, then `dkg start`.",
    )


def _mismatch(node: Node, route: str, consequence: str) -> Fault:
    found, needed = None, ".".join(map(str, NODE_VERSION))
    with suppress(DkgError):
        version = as_text(node.call("GET", "/api/status").get("version"))
        found = re.match(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})(-[\w.]{1,20})?", version)
    detail = f"The DKG node{f' {found[0]}' if found else ''} does not serve {route}, so {consequence}."
    if found and tuple(map(int, found.groups()[:3])) >= NODE_VERSION:
        return Fault(detail, f"Release {needed} should. See `dkg logs`, and look for a newer dkg.fleet.")
    return Fault(detail, f"Upgrade the node to {needed} or later, as with dkg_node_cli_version.")
