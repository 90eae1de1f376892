"""The listener. The contract has no authentication and the agent has a terminal, so it answers its own user alone."""

from __future__ import annotations

import contextlib
import json
import logging
import math
import os
import socket
import socketserver
import threading
import time
from http.server import BaseHTTPRequestHandler
from typing import Any

from ...shared.errors import DkgError
from ...shared.system import system
from ...shared.text import Json
from ...sync.waking import wake
from .. import host
from ..profile import Profile
from .dispatcher import Dispatcher, GatewayApi, RefusalError, Task, failure

BODY_LIMIT = 1024 * 1024
SWEEP_SECONDS = 600
_HOST = "127.0.0.1"
_MOST_CONNECTIONS = 32
_LINGER_SECONDS = 1

_log = logging.getLogger(__name__)


def start() -> None:
    profile = Profile.current()
    if settings := _settings(profile):
        key = {**profile.environment, **os.environ}.get("API_SERVER_KEY", "").strip()
        gateway = GatewayApi(profile, profile.state["bridge"]["gatewayUrl"], key)
        server = DispatchServer(profile, settings["port"], Dispatcher(profile, gateway, host.working_folder))
        threading.Thread(target=server.serve_forever, name="dkg-mode-b", daemon=True).start()
        _log.info("Mode B listens on %s:%s", _HOST, settings["port"])


def _settings(profile: Profile) -> Json:
    """Read for each request, so that switching it off holds before the gateway is restarted."""
    return (profile.is_connected and profile.state.get("modeB")) or {}


class DispatchServer(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = _MOST_CONNECTIONS

    def __init__(self, profile: Profile, port: int, dispatcher: Dispatcher) -> None:
        super().__init__((_HOST, port), _Handler)
        self.profile, self.dispatcher = profile, dispatcher
        self.address = self.socket.getsockname()
        self.can_see_peers = system.socket_owner(self.address, ("0.0.0.0", 0)) == os.geteuid()
        self._connections = threading.BoundedSemaphore(_MOST_CONNECTIONS)
        self._swept_at = -math.inf

    def service_actions(self) -> None:
        """Records expire although no task comes. The wall clock goes on while a laptop sleeps."""
        if abs(time.time() - self._swept_at) >= SWEEP_SECONDS:
            self._swept_at = time.time()
            with contextlib.suppress(DkgError, OSError):
                wake(self.profile.settings().account)

    def verify_request(self, _request: Any, _client_address: Any) -> bool:
        return self._connections.acquire(blocking=False)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._connections.release()


class _Handler(BaseHTTPRequestHandler):
    server: DispatchServer
    timeout = 10

    def do_GET(self) -> None:
        try:
            self._admit()
            status, body = 200, self._answer()
        except RefusalError as refusal:
            status, body = refusal.status, failure(str(refusal))
        except DkgError:  # the profile may have been disconnected while the task waited for its turn
            status, body = 503, failure("store_unusable" if self.server.profile.is_connected else "mode_b_switched_off")
        except OSError as error:
            status, body = 500, failure(f"not_started:{error.strerror or error}")
        with contextlib.suppress(OSError):  # Prismer's client gives up after 30 seconds
            self._reply(status, body)

    do_POST = do_OPTIONS = do_GET  # noqa: N815

    def _admit(self) -> None:
        settings, port = _settings(self.server.profile), self.server.address[1]
        if settings.get("port") != port:
            raise RefusalError(503, "mode_b_switched_off")
        if self.server.can_see_peers:
            if system.socket_owner(self.client_address, self.server.address) != os.geteuid():
                raise RefusalError(403, "peer_is_another_user")
        elif settings.get("allowUnverifiedPeers") is not True:
            raise RefusalError(403, "peer_cannot_be_verified")
        # These two keep out a web page, which runs as the same user.
        if self.headers.get_all("Host") != [f"{_HOST}:{port}"]:
            raise RefusalError(403, "foreign_host")
        if "Origin" in self.headers:
            raise RefusalError(403, "origin_not_allowed")

    def _answer(self) -> Json:
        if (self.command, self.path) == ("POST", "/dispatch"):
            return self.server.dispatcher.dispatch(Task.parse(self._content()))
        if (self.command, self.path) != ("GET", "/health"):
            raise RefusalError(404, "not_found")
        if trouble := self.server.dispatcher.trouble():
            raise RefusalError(503, trouble)
        return {"status": "ok", "adapter": "hermes", "server": "dkg.fleet", "profile": self.server.profile.name}

    def _content(self) -> bytes:
        if self.headers.get_content_type() != "application/json":
            raise RefusalError(415, "content_type_not_json")
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or "Transfer-Encoding" in self.headers:
            raise RefusalError(411, "length_required")
        if len(length) > len(str(BODY_LIMIT)) or int(length) > BODY_LIMIT:
            raise RefusalError(413, "body_too_large")
        return self.rfile.read(int(length))

    def _reply(self, status: int, body: Json) -> None:
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
        # Closing with a body unread would reset the connection, and take the refusal with it.
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(_LINGER_SECONDS)
        until = time.monotonic() + _LINGER_SECONDS
        while time.monotonic() < until and self.connection.recv(BODY_LIMIT):
            pass

    def log_message(self, *_: Any) -> None:
        pass
