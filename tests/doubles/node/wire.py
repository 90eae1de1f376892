"""What the route modules share: requests, replies and the table of routes."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import unquote

KIB, MIB = 1024, 1024 * 1024


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    raw: bytes

    @property
    def body(self):
        """The parsed JSON, or None when there is none."""
        try:
            return json.loads(self.raw)
        except ValueError:
            return None

    def json(self):
        body = self.body
        require(isinstance(body, dict), "Invalid JSON body")
        return body


@dataclass
class Reply:
    """`body` is a JSON value, bytes, or an iterator of bytes to stream."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


class RefusalError(Exception):
    def __init__(self, status, error, **fields):
        self.reply = Reply(status, {"error": error, **fields})


def require(condition, error, status=400, **fields):
    if not condition:
        raise RefusalError(status, error, **fields)


@dataclass
class Route:
    method: str
    pattern: re.Pattern
    handler: Callable
    public: bool
    body_limit: int
    locked: bool


ROUTES = []


def route(method, path, public=False, body_limit=256 * KIB, locked=True):
    """Register handler(node, request, *segments), where each `*` of the path is one segment.

    Handlers run one at a time, unless they wait for another server and so say `locked=False`.
    """

    def register(handler):
        pattern = re.compile(re.escape(path).replace(r"\*", "([^/]+)"))
        ROUTES.append(Route(method, pattern, handler, public, body_limit, locked))
        return handler

    return register


def find_route(request):
    method = "GET" if request.method == "HEAD" else request.method
    for candidate in ROUTES:
        if candidate.method == method and (match := candidate.pattern.fullmatch(request.path)):
            return candidate, [unquote(segment) for segment in match.groups()]
    return None, []


def now():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
