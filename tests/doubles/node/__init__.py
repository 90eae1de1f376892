"""A test double of the DKG V10 node: the real HTTP API on a loopback port, with its data in memory.

    with DkgNode(home.dkg_home, home.agent_dir) as node:  # writes auth.token, api.port and daemon.pid
        node.url, node.port, node.token
        node.call("GET", "/api/agent/identity")           # -> (status, parsed body), as a client with the token
        node.requests[-1].path                            # also .method, .headers (lower-case names), .body, .query
        node.integration("prime-agent")["enabled"]
        node.turns                                        # the chat turns that it has stored
        node.graphs, node.assets, node.published          # and the rest of its data

        node.inject("/api/status", status=503, times=1)   # a fault; the path may be a glob
        node.inject("/api/query", delay=60)               # a delay, which stop() cuts short
        node.faults.clear()
        node.reset()                                      # it loses all its data

        node.press_connect()                              # the buttons of the node's UI, which
        node.press_disconnect()                           # edit the agent's files as upstream does
        node.stop()                                       # the port refuses connections but stays reserved
        node.start()                                      # same port, same data

Nodes with one `Network` and a name each can be linked, and then share memory as members of a private graph:

    network = Network()
    ann, bob = (DkgNode(dkg_home, agent_dir, network=network, name=name) for ...)
    network.team("platform", ann, bob)                    # once both run: ann is the curator
    network.skip(days=31)                                 # shared memory expires

`python -m tests.doubles.node --dkg-home D --agent-dir A` runs one until SIGTERM. Repeat both options for a network.
"""

from .node import DkgNode
from .peers import Network

__all__ = ["DkgNode", "Network"]
