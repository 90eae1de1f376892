"""A client of one session's bridge that finds it, and talks to it, as the node does."""

import contextlib
import http.client
import json
import uuid
from urllib.parse import urlsplit

from tests.support.agents import PATIENCE, wait_for
from tests.support.homes import TOKEN, read_json


def descriptors(home):
    """The published descriptors, by session id."""
    return {path.stem: read_json(path) for path in home.sessions.glob("*.json")}


class Bridge:
    def __init__(self, home, session_id, token=TOKEN):
        path = home.sessions / f"{session_id}.json"
        wait_for(path.exists, "the session's descriptor")
        self.descriptor = read_json(path)
        self.token = token

    def health(self):
        return self.call("GET", "/health")

    def wait_until_free(self):
        wait_for(lambda: not self.health()[1]["busy"], "the session to be free")

    def send(self, text, **fields):
        """The status and the parsed body."""
        return self.call("POST", "/send", _prompt(text, fields))

    def stream(self, text, **fields):
        """The frames, as they come. By the time this returns, the prompt has been admitted."""
        response = self.request("POST", "/stream", _prompt(text, fields))
        assert response.status == 200, response.read()
        return _frames(response)

    def connect(self):
        return http.client.HTTPConnection(urlsplit(self.descriptor["bridgeUrl"]).netloc, timeout=PATIENCE)

    def is_listening(self):
        with contextlib.suppress(ConnectionError):  # a reset, if it closes just then
            return bool(self.health())
        return False

    def call(self, *request):
        with self.request(*request) as response:
            return response.status, json.load(response)

    def request(self, method, path, body=None, headers=()):
        connection = self.connect()
        connection.request(method, path, body, {"x-dkg-bridge-token": self.token, **dict(headers)})
        with connection.sock:  # the response holds the socket open for as long as it needs it
            return connection.getresponse()


def _prompt(text, fields):
    return json.dumps({"text": text, "correlationId": str(uuid.uuid4()), **fields})


def _frames(response):
    with response:
        for line in response:
            if line.startswith(b"data: "):
                yield json.loads(line.removeprefix(b"data: "))
