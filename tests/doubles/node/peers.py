"""Several nodes in one process, and their links. What takes real nodes seconds is done when the call returns."""

import contextlib
import hashlib
import itertools
import threading
import time
from urllib.parse import quote

from . import shared
from .wire import RefusalError, require, route

FIRST_FREE_PORT = 45897


class Network:
    def __init__(self):
        self.nodes = []
        self.lock = threading.RLock()
        self.free_ports = itertools.count(FIRST_FREE_PORT)
        self.asset_numbers = itertools.count(1)
        self._skipped = 0

    def now(self):
        return time.time() + self._skipped

    def skip(self, days):
        """Let time pass, and with it each running node's sweep of expired shared memory."""
        with self.lock:
            self._skipped += days * shared.DAY
            for node in self.nodes:
                if node.running:
                    shared.sweep(node)

    def team(self, graph_id, curator, *members):
        """Make a working team by the calls that a real one takes. Called again, it admits newcomers."""
        base = f"/api/context-graph/{quote(graph_id, safe='')}"
        curator.call("POST", "/api/context-graph/create", {"id": graph_id, "name": graph_id, "accessPolicy": 1})
        for member in members * 2:  # the second round tells the earlier members of the later ones
            member.call("POST", "/api/connect", {"multiaddr": curator.multiaddr})
            signed = member.call("POST", f"{base}/sign-join", {})[1]["delegation"]
            member.call("POST", f"{base}/request-join", {"delegation": signed, "curatorPeerId": curator.peer_id})
            curator.call("POST", f"{base}/approve-join", {"agentAddress": member.agent_address})


def identity_for(name):
    """A peer id, and an address in mixed case as real ones are."""
    digest = hashlib.sha256(name.encode()).hexdigest()
    return "12D3KooW" + digest[:44].replace("0", "z"), "0x" + digest[:20].upper() + digest[20:40]


def dial(node, multiaddr):
    """Link the node to the one that listens there, and to its peers, which real nodes find by themselves."""
    target = next((other for other in node.network.nodes if other.running and other.multiaddr == multiaddr), None)
    require(target and target is not node, f"Could not dial {multiaddr}")
    if target in node.peers:
        return
    for ours, theirs in itertools.product([node, *node.peers], [target, *target.peers]):
        if ours is not theirs and theirs not in ours.peers:
            ours.peers.append(theirs)
            theirs.peers.append(ours)
    for asker, source in ((node, target), (target, node)):
        for graph_id in list(asker.graphs):
            shared.fetch(asker, source, graph_id)


def come_online(node):
    node.listen_port = node.config.get("listenPort") or next(node.network.free_ports)
    shared.sweep(node)
    for multiaddr in node.config.get("bootstrapPeers", []):
        with contextlib.suppress(RefusalError):
            dial(node, multiaddr)


def go_offline(node):
    while node.peers:
        node.peers.pop().peers.remove(node)


@route("POST", "/api/connect")
def connect(node, request):
    multiaddr = request.json().get("multiaddr")
    require(multiaddr, 'Missing "multiaddr" or "peerId"')
    dial(node, multiaddr)
    return {"connected": True}


@route("GET", "/api/connections")
def connections(node, _request):
    links = [{"peerId": peer.peer_id, "remoteAddr": peer.multiaddr, "transport": "direct"} for peer in node.peers]
    return {"total": len(links), "direct": len(links), "relayed": 0, "connections": links}
