"""Direct HTTP under one deadline. http.client knows no proxies and follows no redirects, so a token stays put."""

from __future__ import annotations

import http.client
import json
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from .disk import MIB, load_object

REPLY_LIMIT = 8 * MIB


class NoAnswerError(Exception):
    """No whole HTTP reply came. The message is a short cause, and holds nothing that the other side sent."""

    was_connected = True


class TimedOutError(NoAnswerError):
    def __init__(self) -> None:
        super().__init__("no answer in time")


class RefusedError(NoAnswerError):
    """Nothing listens on the port, so nothing was sent."""


class Reply(NamedTuple):
    status: int
    body: dict[str, Any]  # empty unless the reply was a JSON object
    retry_after: int | None = None  # of a server that is busy


def call(method: str, url: str, *, headers: Mapping[str, str], timeout: float, body: Any = None) -> Reply:
    with exchange(method, url, headers=headers, timeout=timeout, body=body) as response:
        return read_reply(response)


def read_reply(response: http.client.HTTPResponse, limit: int = REPLY_LIMIT) -> Reply:
    content = b"".join(islice(iter(partial(response.read, MIB), b""), limit // MIB + 1))
    if len(content) > limit:
        raise NoAnswerError(f"a reply of more than {limit // MIB} MiB")
    if response.length:
        raise NoAnswerError("the reply was cut short")
    wait = response.getheader("Retry-After", "") if response.status in (429, 503) else ""
    return Reply(response.status, load_object(content) or {}, int(wait) if wait.isdecimal() else None)


@contextmanager
def exchange(
    method: str, url: str, *, headers: Mapping[str, str], timeout: float, body: Any = None
) -> Iterator[http.client.HTTPResponse]:
    """The open response. `timeout` covers everything up to the end of the block, however slowly the bytes drip.

    A `body` that is not bytes is sent as JSON.
    """
    deadline = time.monotonic() + timeout
    parts = urlsplit(url)
    connect = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    content = body if body is None or isinstance(body, bytes) else json.dumps(body, ensure_ascii=False).encode()
    was_connected = False
    try:
        with closing(connect(parts.hostname or "", parts.port, timeout=timeout)) as connection:
            connection.connect()
            was_connected = True
            with _cut_off(connection.sock, deadline):
                connection.request(method, target, content, {"Content-Type": "application/json", **headers})
                with connection.getresponse() as response:
                    yield response
    except (OSError, http.client.HTTPException, NoAnswerError) as error:
        kind = RefusedError if isinstance(error, ConnectionRefusedError) else NoAnswerError
        failure = TimedOutError() if time.monotonic() >= deadline else kind(_cause(error))
        failure.was_connected = was_connected
        raise failure from None
    if time.monotonic() >= deadline:  # being cut off looks like the end of the reply
        raise TimedOutError


@contextmanager
def _cut_off(connection: socket.socket, deadline: float) -> Iterator[None]:
    def shut_down() -> None:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(deadline - time.monotonic(), shut_down)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _cause(error: Exception) -> str:
    if isinstance(error, NoAnswerError):
        return str(error)
    if isinstance(error, OSError):
        return error.strerror or "the connection was closed"
    return "the answer was not HTTP"
