"""What the node says about itself."""

import hashlib

from . import registry
from .wire import Reply, route

VERSION = "10.0.18"


@route("GET", "/api/status", public=True)
def status(node, _request):
    integrations = registry.describe_all(node)
    return {
        "name": node.name,
        "version": VERSION,
        "commit": None,
        "peerId": node.peer_id,
        "nodeRole": "edge",
        "networkConfig": "testnet",
        "networkId": "7449c543ff04a550",
        "networkName": "DKG V10 Testnet",
        "storeBackend": "oxigraph-worker",
        "uptimeMs": 1000,
        "connectedPeers": len(node.peers),
        "connections": {"total": len(node.peers), "direct": len(node.peers), "relayed": 0},
        "relayConnected": False,
        "multiaddrs": [node.multiaddr],
        "identityId": "0",
        "hasIdentity": False,
        "hasOpenClawChannel": False,
        "localAgentIntegrations": integrations,
        "connectedLocalAgentIds": [record["id"] for record in integrations if record["enabled"]],
        "autoUpdate": False,
        "updateAvailable": None,
        "latestCommit": None,
        "latestVersion": None,
    }


@route("GET", "/api/agent/identity")
def identity(node, _request):
    return {
        "agentAddress": node.agent_address,
        "agentDid": f"did:dkg:agent:{node.agent_address}",
        "name": node.name,
        "framework": "DKG",
        "peerId": node.peer_id,
        "nodeIdentityId": "0",
    }


@route("GET", "/.well-known/skill.md", public=True)
def skill_file(node, request):
    text = f"---\nname: dkg-node\n---\n\nNode {node.peer_id} {VERSION} at http://{request.headers['host']}\n".encode()
    etag = f'"{hashlib.sha256(text).hexdigest()[:16]}"'
    headers = {"Content-Type": "text/markdown; charset=utf-8", "ETag": etag, "Cache-Control": "public, max-age=300"}
    return Reply(304, b"", headers) if request.headers.get("if-none-match") == etag else Reply(200, text, headers)
