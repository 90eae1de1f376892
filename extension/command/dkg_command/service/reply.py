"""The two shapes in which a turn's outcome goes to its caller."""

from __future__ import annotations

import json
import socket
import time
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler
from queue import Empty

from dkg_runtime import clock

from .conversation import Exchange
from .failures import Failure
from .relay import Limits, Verdict

_STREAM_HEADERS = {
    "Content-Type": "text/event-stream; charset=utf-8",
    "Cache-Control": "no-cache",
    "X-Accel-Buffering": "no",
    "Connection": "keep-alive",
    "Transfer-Encoding": "chunked",
}


def send_json(handler: BaseHTTPRequestHandler, status: int, body: Mapping[str, object]) -> None:
    content = _encode(body)
    headers = {"Content-Type": "application/json; charset=utf-8", "Content-Length": str(len(content))}
    _send_head(handler, status, {**headers, "Connection": "close"} if handler.close_connection else headers)
    handler.wfile.write(content)


def send_verdict(handler: BaseHTTPRequestHandler, exchange: Exchange, ids: Mapping[str, str]) -> None:
    while not isinstance(verdict := exchange.output.get(), Verdict):
        pass
    text, failure = verdict
    if failure is None:
        send_json(handler, 200, {"text": text, **ids})
    else:
        body = {**_describe(failure), "text": text, **ids, "timedOut": failure.timed_out}
        send_json(handler, 504 if failure.timed_out else 503, body)


def stream(handler: BaseHTTPRequestHandler, exchange: Exchange, ids: Mapping[str, str], limits: Limits) -> None:
    correlation = {"correlationId": ids["correlationId"]}
    try:
        _send_head(handler, 200, _STREAM_HEADERS)
        _write(handler, b": open")
        while not isinstance(output := _next_output(handler, exchange, limits), Verdict):
            _write(handler, b"data: " + _encode({"type": "delta", "text": output, **correlation}))
        final: dict[str, object] = {"type": "final", "text": output.text, **ids}
        if output.failure:
            _write(handler, b"data: " + _encode({"type": "error", **_describe(output.failure), **correlation}))
            final["timedOut"] = output.failure.timed_out
        _write(handler, b"data: " + _encode(final))
        handler.wfile.write(b"0\r\n\r\n")
    finally:
        exchange.caller = {"clientConnected": False, "clientDisconnectedAt": clock.iso_stamp(clock.now())}


def _next_output(handler: BaseHTTPRequestHandler, exchange: Exchange, limits: Limits) -> str | Verdict:
    written_at = time.monotonic()
    while True:
        try:
            return exchange.output.get(timeout=limits.tick)
        except Empty:
            if _has_hung_up(handler.connection):
                raise ConnectionResetError from None
            if time.monotonic() - written_at >= limits.keepalive:
                _write(handler, b": keepalive")
                written_at = time.monotonic()


def _has_hung_up(connection: socket.socket) -> bool:
    timeout = connection.gettimeout()
    connection.setblocking(False)
    try:
        return not connection.recv(1, socket.MSG_PEEK)
    except BlockingIOError:
        return False
    finally:
        connection.settimeout(timeout)


def _send_head(handler: BaseHTTPRequestHandler, status: int, headers: Mapping[str, str]) -> None:
    handler.send_response_only(status)
    for name, value in headers.items():
        handler.send_header(name, value)
    handler.end_headers()


def _write(handler: BaseHTTPRequestHandler, event: bytes) -> None:
    handler.wfile.write(b"%x\r\n%s\n\n\r\n" % (len(event) + 2, event))


def _encode(body: Mapping[str, object]) -> bytes:
    return json.dumps(body, separators=(",", ":")).encode()


def _describe(failure: Failure) -> dict[str, object]:
    code = {"code": failure.code} if failure.code else {}
    # Never retryable: tools may have run already.
    return {"error": failure.error, **code, "source": "prime-agent-channel", "retryable": False}
