"""Where a node is unless it is told otherwise, and how its assets are named. A prompt needs these, and no client."""

from __future__ import annotations

from typing import NamedTuple

DEFAULT_PORT = 9200
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"

TURNS_GRAPH = "agent-context"
"""The node keeps turns here, whatever the configured graph, and creates it if nobody has."""


class Asset(NamedTuple):
    graph: str
    name: str
