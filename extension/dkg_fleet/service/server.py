"""The HTTP side of one session's bridge."""

from __future__ import annotations

import json
import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from queue import Empty
from socketserver import ThreadingTCPServer
from typing import Any

from ..shared import clock
from . import request
from .daemon import DaemonError, DaemonGoneError
from .relay import Conversation, Exchange, Limits, Verdict
from .request import RefusalError
from .turn import Failure

Tokens = Callable[[], Sequence[str]]

_LINGER_SECONDS = 2


_STREAM_HEADERS = {
    "Content-Type": "text/event-stream; charset=utf-8",
    "Cache-Control": "no-cache",
    "X-Accel-Buffering": "no",
    "Connection": "keep-alive",
    "Transfer-Encoding": "chunked",
}


class BridgeServer(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, conversation: Conversation, tokens: Tokens) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.conversation, self.tokens = conversation, tokens
        self.port = self.server_address[1]
        self.replies: set[BaseHTTPRequestHandler] = set()  # that wait for a turn
        self._is_closed = False
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        self._is_closed = True
        with suppress(OSError):
            socket.create_connection(("127.0.0.1", self.port), timeout=1).close()
        self._acceptor.join(1)

    def handle_error(self, request: Any, client_address: Any) -> None:
        logging.exception("A request to session %s failed", self.conversation.address.session_id)

    def _accept(self) -> None:
        """`serve_forever` would wake twice a second for each session. This sleeps until `close` calls."""
        with self:
            while not self._is_closed:
                self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    server: BridgeServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def handle(self) -> None:
        with suppress(OSError):  # the caller has left
            super().handle()
            self._linger()

    def _answer(self) -> None:
        try:
            self._route()
        except RefusalError as refusal:
            self._refuse(refusal)
        except DaemonGoneError:
            self._refuse(RefusalError(*request.SESSION_ENDED))
        except DaemonError as error:
            self._refuse(RefusalError(503, str(error)))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = _answer  # noqa: N815

    def _route(self) -> None:
        conversation = self.server.conversation
        session_id = conversation.address.session_id
        request.authorize(self.headers, self.server.tokens())
        route = f"{self.command} {self.path.partition('?')[0]}"
        if route not in ("GET /health", "POST /send", "POST /stream"):
            raise RefusalError(404, "The routes are GET /health, POST /send and POST /stream.")
        body = request.read_body(self.headers, self.rfile)
        if route == "GET /health":
            send_json(self, 200, {"ok": True, "sessionId": session_id, "pid": os.getpid(), **conversation.status()})
            return
        prompt = request.parse_prompt(body, session_id)
        ids = {"correlationId": prompt.correlation_id, "sessionId": session_id}
        exchange = Exchange(caller={"clientConnected": True} if route == "POST /stream" else {})
        self.server.replies.add(self)
        try:
            conversation.submit(prompt, exchange)
            if route == "POST /stream":
                stream(self, exchange, ids, conversation.limits)
            else:
                send_verdict(self, exchange, ids)
        finally:
            self.server.replies.discard(self)

    def _refuse(self, refusal: RefusalError) -> None:
        self.close_connection = True  # the body may not have been read
        send_json(self, refusal.status, refusal.body)

    def _linger(self) -> None:
        """Closing a socket that has unread bytes resets it, which could cost the caller our answer."""
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(_LINGER_SECONDS)
        deadline = time.monotonic() + _LINGER_SECONDS
        while self.connection.recv(65536) and time.monotonic() < deadline:
            pass

    def log_message(self, *_: object) -> None:
        """Requests are not logged: a broken one may hold a token."""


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
