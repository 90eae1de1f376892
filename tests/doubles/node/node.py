"""The node's life: its home folder, its token check, injected faults, and what tests can ask of it."""

import contextlib
import json
import os
import secrets
import threading
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

# Importing a module registers its routes.
from . import about, assets, graphs, members, peers, prime_channel, query, registry, turns, uploads, wallets_and_chat  # noqa: F401
from .server import Server, exchange
from .triples import Triples
from .wire import RefusalError, Reply, find_route, require

UNAUTHORIZED = Reply(
    401,
    {"error": "Unauthorized \u2014 provide a valid Bearer token in the Authorization header"},
    {"WWW-Authenticate": 'Bearer realm="dkg-node"'},
)


@dataclass
class Fault:
    path: str
    method: str | None
    reply: Reply | None
    delay: float
    drop: bool
    handled: bool
    times: float
    holding: str


class DkgNode:
    name = "example-node"
    peer_id = "12D3KooWPVCp7nbEYf7PYZMRkWvHXLBLy2Mf1vfDreid7hzBL7LU"
    agent_address = "0xE2a12803C7b52Cb24942e5BfA0723474472b825a"
    is_rc_10 = False  # unlike later nodes, that one answers a query of an unknown graph, and a UNION with a modifier
    most_rows = None  # at which it silently cuts an answer

    def __init__(self, dkg_home, agent_dir, token=None, *, network=None, name=None):
        self.network = network or peers.Network()
        self.network.nodes.append(self)
        if name:
            self.name, (self.peer_id, self.agent_address) = name, peers.identity_for(name)
        self.peers, self.config, self.catch_ups, self.listen_port = [], {}, {}, None
        self.dkg_home, self.agent_dir = Path(dkg_home), Path(agent_dir)
        self.token = token or secrets.token_urlsafe(32)
        self.requests, self.faults, self._turns = [], [], []
        self.messages, self.balances, self.published = [], [], []
        self.integrations, self.assets = {}, {}
        self.graphs = graphs.of_a_fresh_node()
        self.triples = Triples()
        self.lock = self.network.lock
        self._stopped = threading.Event()
        self._stopped.set()
        self._server = Server(self._answer)
        self.port = self._server.port
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def running(self):
        return not self._stopped.is_set()

    @property
    def multiaddr(self):
        return f"/ip4/127.0.0.1/tcp/{self.listen_port}/p2p/{self.peer_id}"

    @property
    def turns(self):
        with self.lock:
            if self._turns is None:
                self._turns = turns.in_store(self)
            return self._turns

    def note_change(self, asset):
        """The node knows its turns only by their triples, which a client may discard or write."""
        if asset.name == "chat-turns":
            self._turns = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._server.close()

    def start(self):
        self.dkg_home.mkdir(parents=True, exist_ok=True)
        token_file = self.dkg_home / "auth.token"
        if not token_file.exists():
            token_file.touch(0o600)
            token_file.write_text(f"# DKG node API token\n{self.token}\n")
        self.token = self.accepted_tokens()[0]  # what it presents to a bridge until the next start
        with contextlib.suppress(FileNotFoundError, ValueError):
            self.config = json.loads((self.dkg_home / "config.json").read_text())
        with self.lock:
            self._stopped = threading.Event()
            peers.come_online(self)
        (self.dkg_home / "daemon.pid").write_text(str(os.getpid()))
        self._server.start()
        (self.dkg_home / "api.port").write_text(str(self.port))

    def stop(self, clean=True):
        """Stop listening. With `clean=False` it leaves api.port and daemon.pid behind, as a crash does."""
        if self._stopped.is_set():
            return
        self._stopped.set()
        self._server.stop()
        with self.lock:
            peers.go_offline(self)
        for name in ("api.port", "daemon.pid") if clean else ():
            (self.dkg_home / name).unlink(missing_ok=True)

    def accepted_tokens(self):
        """Read for each request: the real node follows edits of the file with no restart."""
        with contextlib.suppress(FileNotFoundError):
            lines = [line.strip() for line in (self.dkg_home / "auth.token").read_text().splitlines()]
            return [line for line in lines if line and not line.startswith("#")] or [self.token]
        return [self.token]

    def reset(self):
        """As a testnet reset, or a deleted store. The identity stays."""
        with self.lock:
            self.graphs, self.assets, self.triples, self._turns = graphs.of_a_fresh_node(), {}, Triples(), []

    def held(self):
        """All its triples, as one text."""
        with self.lock:
            return "\n".join(sorted(map(str, self.triples.store)))

    def inject(
        self,
        path,
        status=None,
        body=None,
        headers=None,
        *,
        method=None,
        delay=0,
        drop=False,
        handled=False,
        times=None,
        holding="",
    ):
        """Disturb the requests whose path matches a glob: the next `times` of them, or all.

        Each waits `delay` seconds, then gets `status`, or no answer (`drop`), or else its usual one.
        With `holding`, only those whose body has that text are disturbed.
        With `handled` the node does the work first, so that only the answer is late, wrong or lost.
        """
        reply = status and Reply(status, {"error": "Injected fault"} if body is None else body, headers or {})
        self.faults.append(Fault(path, method, reply, delay, drop, handled, times or float("inf"), holding))

    def call(self, method, path, body=None):
        """Make a request as a client that has the token. Returns the status and the parsed body."""
        headers = {"Authorization": f"Bearer {self.accepted_tokens()[0]}"}
        with exchange(self.url, method, path, body, headers) as response:
            content = response.read()
            return response.status, json.loads(content) if "json" in response.headers["Content-Type"] else content

    def integration(self, integration_id):
        return registry.describe(self, integration_id)

    def press_connect(self):
        return registry.connect(self, {"id": "prime-agent", "metadata": {"source": "node-ui"}})

    def press_disconnect(self):
        return registry.update(self, "prime-agent", {"enabled": False})

    def _answer(self, request):
        stopped = self._stopped
        self.requests.append(request)
        fault = self._take_fault(request)
        if not fault:
            return self._handle(request)
        usual = self._handle(request) if fault.handled else None
        if stopped.wait(fault.delay) or fault.drop:
            return None
        return fault.reply or usual or self._handle(request)

    def _take_fault(self, request):
        with self.lock:
            for fault in self.faults:
                fits = fnmatchcase(request.path, fault.path) and fault.method in (None, request.method)
                if fault.times and fits and fault.holding.encode() in request.raw:
                    fault.times -= 1
                    return fault
        return None

    def _handle(self, request):
        route, segments = find_route(request)
        accepted = [f"Bearer {token}" for token in self.accepted_tokens()]
        if not (route and route.public) and request.headers.get("authorization") not in accepted:
            return UNAUTHORIZED
        try:
            require(route, "Not found", 404)
            require(len(request.raw) <= route.body_limit, f"Request body too large (>{route.body_limit} bytes)", 413)
            with self.lock if route.locked else contextlib.nullcontext():
                reply = route.handler(self, request, *segments)
        except RefusalError as refusal:
            return refusal.reply
        return reply if isinstance(reply, Reply) else Reply(200, reply)
