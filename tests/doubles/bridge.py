"""A session's bridge that answers as it is told, for what a real agent cannot be made to do."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class StubBridge(ThreadingHTTPServer):
    def __init__(self, session_id):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.health = {"ok": True, "sessionId": session_id, "busy": False}
        self.frames = [{"type": "final", "text": f"From {session_id}"}]
        self.status, self.headers = {"GET": 200, "POST": 200}, {}
        self.token = None  # if set, the only one that it takes
        self.hangs = False
        self.hangs_up = False  # after its frames; otherwise the stream stays open
        self.requests = []
        self.closed = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(json.dumps(self.server.health))

    def do_POST(self):
        self._answer("".join(f": keepalive\n\ndata: {json.dumps(frame)}\n\n" for frame in self.server.frames))
        if not self.server.hangs_up and self.server.status["POST"] == 200:
            self.server.closed.wait()

    def _answer(self, text):
        bridge, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        bridge.requests.append((self.command, json.loads(body or "null")))
        if bridge.hangs:
            bridge.closed.wait()
        accepted = bridge.token in (None, self.headers.get("x-dkg-bridge-token"))
        with contextlib.suppress(OSError):
            self.send_response(bridge.status[self.command] if accepted else 401)
            for header in bridge.headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
