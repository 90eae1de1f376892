"""The HTTP plumbing: a loopback port that stays ours between runs and stops at once."""

import contextlib
import json
import selectors
import socket
import threading
from collections.abc import Iterator
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from .wire import Request


class Server:
    def __init__(self, answer):
        self.answer = answer
        self._socket = _bound(0)
        self.port = self._socket.getsockname()[1]

    def start(self):
        self._socket.listen(128)
        self._stop_signal, stop_watch = socket.socketpair()
        self._thread = threading.Thread(target=self._accept, args=[stop_watch], daemon=True)
        self._thread.start()

    def stop(self):
        self._stop_signal.close()
        self._thread.join()
        self._socket.close()
        self._socket = _bound(self.port)  # bound but not listening: refuses callers, and no other test can take it

    def close(self):
        self._socket.close()

    def _accept(self, stop_watch):
        with stop_watch, selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            selector.register(stop_watch, selectors.EVENT_READ)
            while all(key.fileobj is self._socket for key, _ in selector.select()):
                threading.Thread(target=self._serve, args=self._socket.accept(), daemon=True).start()

    def _serve(self, connection, address):
        with connection, contextlib.suppress(ConnectionError):
            _Handler(connection, address, self)


def _bound(port):
    bound = socket.socket()
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    bound.bind(("127.0.0.1", port))
    return bound


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.rfile.read(int(headers.get("content-length", 0)))
        reply = self.server.answer(Request(self.command, url.path, dict(parse_qsl(url.query)), headers, raw))
        if reply is not None:
            self._send(reply)

    do_HEAD = do_POST = do_PUT = do_DELETE = do_GET  # noqa: N815

    def _send(self, reply):
        chunks, headers = reply.body, {"Content-Type": "application/json", **reply.headers}
        if not isinstance(chunks, Iterator):
            content = chunks if isinstance(chunks, bytes) else json.dumps(chunks).encode()
            chunks, headers["Content-Length"] = [content], len(content)
        self.send_response(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [] if self.command == "HEAD" else chunks:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass


def exchange(url, method, path, body=None, headers=None, timeout=30):
    """Send one request, with no proxy and no redirect, and return the open response."""
    address = urlsplit(url)
    connection = HTTPConnection(address.hostname, address.port, timeout=timeout)
    content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Content-Type": "application/json", "Connection": "close", **(headers or {})}
    try:
        connection.request(method, path, content, headers)
        response = connection.getresponse()
    except BaseException:
        connection.close()
        raise
    if connection.sock:  # the response keeps the socket open for as long as it needs it
        connection.sock.close()
    return response
