"""Who belongs to a graph: joining, admitting and removing."""

import hashlib

from . import shared
from .graphs import BASE, find
from .wallets_and_chat import CHAIN
from .wire import require, route

NO_CURATOR = "Could not deliver join request to curator. No reachable curator found."
NO_PEER_ID = 'Missing curatorPeerId. Invite codes must include the curator peer id (V10 format: "<cgId>\\n<peerId>"). '


@route("POST", f"{BASE}/invite")
def invite(node, request):
    body = request.json()
    require(body.get("peerId"), 'Missing "peerId"')
    find(node, body.get("contextGraphId")).invited.append(body["peerId"])
    return {"invited": body["peerId"], "contextGraphId": body["contextGraphId"]}


@route("GET", f"{BASE}/*/participants")
def participants(node, _request, graph_id):
    known = graph_id in node.graphs
    return {"contextGraphId": graph_id, "allowedAgents": node.graphs[graph_id].participants if known else []}


@route("GET", f"{BASE}/*/join-requests")
def join_requests(node, _request, graph_id):
    graph = find(node, graph_id)
    rows = [{"agentAddress": who, **graph.request_details.get(who, {})} for who in graph.join_requests]
    return {"contextGraphId": graph_id, "requests": [row | {"status": "pending"} for row in rows]}


@route("POST", f"{BASE}/*/sign-join")
def sign_join(node, _request, graph_id):
    issued = int(node.network.now() * 1000)
    delegation = {"agentAddress": node.agent_address, "scope": _scope(graph_id), "issuedAtMs": issued}
    delegation |= {"expiresAtMs": issued + 365 * shared.DAY * 1000, "delegateePeerId": node.peer_id}
    delegation |= {"delegateeOpKey": node.agent_address}
    delegation |= {"signature": "0x" + hashlib.sha256(repr(delegation).encode()).hexdigest()}
    return {"ok": True, "contextGraphId": graph_id, "delegation": delegation, "agentAddress": node.agent_address}


def _scope(graph_id):
    return f"sync:deployment={CHAIN}:{graph_id}"


@route("POST", f"{BASE}/*/request-join")
def request_join(node, request, graph_id):
    body = request.json()
    delegation = body.get("delegation") or {}
    require(delegation.get("signature"), "Missing signed delegation")
    require(body.get("curatorPeerId"), NO_PEER_ID + "Ask the curator to share an updated invite code.")
    curator = next((peer for peer in node.peers if peer.peer_id == body["curatorPeerId"]), None)
    graph = curator and curator.graphs.get(graph_id)
    require(graph and graph.curated_by(curator) and delegation["scope"] == _scope(graph_id), NO_CURATOR, 502)
    if graph.lists(node):
        shared.fetch(node, curator, graph_id)
        return {"ok": True, "status": "already-member", "delivered": 1, "alreadyMember": True}
    if node.agent_address not in graph.join_requests:
        graph.join_requests.append(node.agent_address)
    details = {"name": body.get("agentName"), "signature": delegation["signature"]}
    graph.request_details[node.agent_address] = details | {"timestamp": delegation["issuedAtMs"]}
    return {"ok": True, "status": "pending", "delivered": 1}


def _curators_call(node, request, graph_id, right):
    graph, address = find(node, graph_id), request.json().get("agentAddress")
    require(address, 'Missing "agentAddress"')
    who = f"Creator={graph.listing.get('curator')}, caller=did:dkg:agent:{node.agent_address}"
    require(graph.curated_by(node), f"Only the context graph creator can manage {right}. {who}")
    return graph, address


@route("POST", f"{BASE}/*/add-participant")
def add_participant(node, request, graph_id):
    graph, address = _curators_call(node, request, graph_id, "invitations")
    graph.allowed.add(address)
    return {"ok": True, "contextGraphId": graph_id, "agentAddress": address}


@route("POST", f"{BASE}/*/remove-participant")
def remove_participant(node, request, graph_id):
    graph, address = _curators_call(node, request, graph_id, "participants")
    graph.allowed.discard(address)
    graph.revoked.add(address.lower())
    return {"ok": True, "contextGraphId": graph_id, "agentAddress": address}


def _answer_request(node, request, graph_id):
    graph, address = _curators_call(node, request, graph_id, "invitations")
    require(address in graph.join_requests, f"No pending join request found from {address}")
    graph.join_requests.remove(address)
    return graph, address


@route("POST", f"{BASE}/*/approve-join")
def approve_join(node, request, graph_id):
    graph, address = _answer_request(node, request, graph_id)
    graph.allowed.add(address)
    for peer in node.peers:
        if peer.agent_address == address:
            shared.fetch(peer, node, graph_id)
    return {"ok": True, "status": "approved", "agentAddress": address}


@route("POST", f"{BASE}/*/reject-join")
def reject_join(node, request, graph_id):
    return {"ok": True, "status": "rejected", "agentAddress": _answer_request(node, request, graph_id)[1]}
