"""The routes of Hermes' API server that health reads, for faults that the real one is slow to show."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.homes import write


class Gateway(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key, self.model, self.pid = None, "hermes-agent", os.getpid()
        self.keys_seen = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def announce(profile, **fields):
    """What a gateway writes when it starts."""
    write(profile.path / "gateway_state.json", {"pid": os.getpid(), "gateway_state": "running", **fields})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        gateway, key = self.server, self.headers.get("Authorization", "").removeprefix("Bearer ")
        gateway.keys_seen += [key] if key else []
        bodies = {"/v1/models": {"data": [{"id": gateway.model}]}, "/health/detailed": {"pid": gateway.pid}}
        is_refused = self.path in bodies and key != gateway.key
        self.send_response(401 if is_refused else 200)
        self.end_headers()
        self.wfile.write(json.dumps({} if is_refused else bodies.get(self.path, {"status": "ok"})).encode())

    def log_message(self, *_):
        pass
