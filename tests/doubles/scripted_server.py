"""A loopback server that gives whatever answer a test sets.

with ScriptedServer(Reply(200, {"ok": True})) as server:   # a Reply, None to hang up, or a function of the request
    server.url, server.requests[-1].body
    server.reply = Reply(503)
    server.stop()                                          # refuses connections; the port stays reserved
"""

import threading

from tests.doubles.node.server import Server


class ScriptedServer:
    def __init__(self, reply=None):
        self.reply, self.requests = reply, []
        self.stopped = threading.Event()
        self._server = Server(self._answer)
        self.port = self._server.port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._server.close()

    def stop(self):
        if not self.stopped.is_set():
            self.stopped.set()
            self._server.stop()

    def hang(self, _request):
        """A reply that never comes."""
        self.stopped.wait()

    def drip(self):
        """A body that never ends."""
        while not self.stopped.wait(0.02):
            yield b" "

    def _answer(self, request):
        self.requests.append(request)
        return self.reply(request) if callable(self.reply) else self.reply
