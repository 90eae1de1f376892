"""The HTTP side of one session's bridge."""

from __future__ import annotations

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from . import reply, request
from .conversation import Conversation, Exchange
from .daemon import DaemonError, DaemonGoneError
from .request import RefusalError

Tokens = Callable[[], Sequence[str]]

_LINGER_SECONDS = 2


class Server(ThreadingTCPServer):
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
    server: Server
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
            reply.send_json(
                self, 200, {"ok": True, "sessionId": session_id, "pid": os.getpid(), **conversation.status()}
            )
            return
        prompt = request.parse_prompt(body, session_id)
        ids = {"correlationId": prompt.correlation_id, "sessionId": session_id}
        exchange = Exchange(caller={"clientConnected": True} if route == "POST /stream" else {})
        self.server.replies.add(self)
        try:
            conversation.submit(prompt, exchange)
            if route == "POST /stream":
                reply.stream(self, exchange, ids, conversation.limits)
            else:
                reply.send_verdict(self, exchange, ids)
        finally:
            self.server.replies.discard(self)

    def _refuse(self, refusal: RefusalError) -> None:
        self.close_connection = True  # the body may not have been read
        reply.send_json(self, refusal.status, refusal.body)

    def _linger(self) -> None:
        """Closing a socket that has unread bytes resets it, which could cost the caller our answer."""
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(_LINGER_SECONDS)
        deadline = time.monotonic() + _LINGER_SECONDS
        while self.connection.recv(65536) and time.monotonic() < deadline:
            pass

    def log_message(self, *_: object) -> None:
        """Requests are not logged: a broken one may hold a token."""
