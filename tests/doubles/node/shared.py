"""Shared memory: its triples, who shared them, their way to other nodes, and their expiry.

rc.10 has one pool for each graph, and an owner for each subject. A later node has a graph for each share.
"""

import json

from . import graphs
from .triples import literal
from .wire import require, route

DAY = 86400
DKG = "http://dkg.io/ontology/"
OWNER = f"{DKG}workspaceOwner"
TTL = "/api/settings/shared-memory-ttl"


def pool(graph_id):
    return f"{graphs.URI_PREFIX}{graph_id}/_shared_memory"


def owners(graph_id):
    return f"{pool(graph_id)}_meta"


def graphs_in_view(node, graph_id):
    return [pool(graph_id), *node.graphs[graph_id].assets] if graph_id in node.graphs else []


def received(node, graph_id):
    return [quad for graph in graphs_in_view(node, graph_id) for quad in node.triples.read(graph)]


def share(node, graph, quads):
    """Put the quads in place of what their subjects said, here and on each member that is in reach and agrees."""
    graph_id = graph.listing["id"]
    subjects = sorted({quad["subject"] for quad in quads})
    for subject in subjects:
        owner = graph.shared[subject].owner if subject in graph.shared else node.peer_id
        refusal = f"Cannot promote entity <{subject}>: owned by peer {owner}, not by caller {node.peer_id}."
        require(owner == node.peer_id, refusal, 500)
    audience = [peer for peer in node.peers if graph.lists(peer)]
    objections = {peer: _objection(peer, node, graph_id) for peer in audience}
    # A real sender hands out a new key, and so hears objections, only when its member list has changed.
    if graph.keyed_for != graph.participants:
        said = [f"{peer.agent_address.lower()}: {objection}" for peer, objection in objections.items() if objection]
        require(not said, f"SWM Sender Key setup rejected by {len(said)} agent(s): {' | '.join(said)}", 500)
        graph.keyed_for = graph.participants
    origins = dict.fromkeys(subjects, graphs.Origin(node.peer_id, node.network.now()))
    asset = f"{pool(graph_id)}/{node.agent_address.lower()}/{next(node.network.asset_numbers)}"
    for receiver in [node, *(peer for peer in audience if not objections[peer])]:
        if not node.is_rc_10:
            take_asset(receiver, graph_id, asset, quads, origins[subjects[0]])
            continue
        drop(receiver, graph_id, subjects)
        _take(receiver, graph_id, quads, origins)


def _objection(peer, sender, graph_id):
    if graph_id not in peer.graphs:
        return f'Context graph "{graph_id}" is not DKG-agent gated'
    if not peer.graphs[graph_id].lists(sender):
        return f'Sender agent {sender.agent_address} is not allowed for context graph "{graph_id}"'
    return None


def _take(node, graph_id, quads, origins):
    if quads:
        said = [{"subject": key, "predicate": OWNER, "object": literal(each.owner)} for key, each in origins.items()]
        node.triples.add(pool(graph_id), quads)
        node.triples.add(owners(graph_id), said)
        node.graphs[graph_id].shared |= origins


def take_asset(node, graph_id, asset, quads, origin):
    name = asset.removeprefix(f"{pool(graph_id)}/")
    said = {"kaUal": f"did:dkg:mock:31337/{name}", "publisherPeerId": literal(origin.owner)}
    subject = f"urn:dkg:share:{graph_id}:{name}"
    node.triples.add(asset, quads)
    node.triples.add(
        owners(graph_id), [{"subject": subject, "predicate": DKG + key, "object": said[key]} for key in said]
    )
    node.graphs[graph_id].assets[asset] = origin


def drop(node, graph_id, subjects):
    for subject in subjects:
        node.graphs[graph_id].shared.pop(subject, None)
        for graph in graphs_in_view(node, graph_id):
            node.triples.remove_subject(graph, subject)
        node.triples.remove_subject(owners(graph_id), subject)


def fetch(node, source, graph_id, members=True):
    """Sync adds and never takes away, so replaced text and a removed member's permit both come back by it.

    Returns how many triples came, of shared memory and of membership, or None when the source refuses.
    """
    theirs = source.graphs.get(graph_id)
    if not theirs or theirs.listing.get("accessPolicy") != "private" or not theirs.permits(node):
        return None
    ours = node.graphs.setdefault(graph_id, graphs.Graph(theirs.listing | {"synced": False}))
    if members:
        ours.allowed |= theirs.allowed
        ours.revoked |= theirs.revoked
    fresh = {subject: origin for subject, origin in theirs.shared.items() if not _expired(source, origin)}
    quads = [quad for quad in source.triples.read(pool(graph_id)) if quad["subject"] in fresh]
    _take(node, graph_id, quads, fresh)
    for asset, origin in theirs.assets.items():
        if not _expired(source, origin) and (own := source.triples.read(asset)):
            take_asset(node, graph_id, asset, own, origin)
            quads += own
    return len(quads), len(theirs.allowed) * members


def _ttl_ms(node):
    return node.config.get("sharedMemoryTtlMs", 30 * DAY * 1000)


def _expired(node, origin):
    return 0 < _ttl_ms(node) < (node.network.now() - origin.time) * 1000


def sweep(node):
    for graph_id, graph in node.graphs.items():
        if "/" not in graph_id:
            drop(node, graph_id, [subject for subject, origin in graph.shared.items() if _expired(node, origin)])
            for asset in (asset for asset, origin in graph.assets.items() if _expired(node, origin)):
                node.triples.clear(asset)


@route("GET", TTL)
def expiry(node, _request):
    return {"ttlMs": _ttl_ms(node), "ttlDays": round(_ttl_ms(node) / DAY / 1000)}


@route("PUT", TTL)
def set_expiry(node, request):
    """Like the real one, it saves the config that it read at its start, over any edit made since."""
    days = request.json().get("ttlDays")
    require(type(days) in (int, float) and days >= 0, "ttlDays must be a finite non-negative number")
    node.config |= dict.fromkeys(["sharedMemoryTtlMs", "workspaceTtlMs"], round(days * DAY * 1000))
    if (path := node.dkg_home / "config.json").exists():
        path.write_text(json.dumps(node.config, indent=2) + "\n")
    return {"ok": True, "ttlMs": _ttl_ms(node), "ttlDays": days}


@route("POST", "/api/shared-memory/catchup")
def catch_up(node, request):
    body = request.json()
    graph_id, members = body.get("contextGraphId"), body.get("includeDurable") is True
    require(graph_id, 'Missing "contextGraphId"')
    asked = [peer for peer in node.peers if body.get("peerId") in (None, peer.peer_id)]
    counts = [fetch(node, peer, graph_id, members) or (0, 0) for peer in asked]
    return {
        "contextGraphIds": [graph_id],
        "peersAttempted": len(asked),
        "includeDurable": members,
        "totalInsertedTriples": sum(facts for facts, _ in counts),
        "totalDurableInsertedTriples": sum(durable for _, durable in counts),
    }


@route("POST", f"{graphs.BASE}/subscribe")
def subscribe(node, request):
    body = request.json()
    graph_id = body.get("contextGraphId")
    require(graph_id, 'Missing "contextGraphId"')
    job = node.catch_ups.get(graph_id)
    catchup = {"status": job or "queued", "includeWorkspace": body.get("includeSharedMemory", True), "jobId": "job-1"}
    if job != "done":
        answers = [fetch(node, peer, graph_id) for peer in node.peers if graph_id in peer.graphs]
        node.catch_ups[graph_id] = "denied" if answers and not any(answers) else "done"
    return {"subscribed": graph_id, "catchup": catchup}


@route("GET", "/api/sync/catchup-status")
def catch_up_status(node, request):
    graph_id = request.query.get("contextGraphId")
    require(graph_id in node.catch_ups, "No catch-up job found", 404)
    return {"jobId": "job-1", "contextGraphId": graph_id, "status": node.catch_ups[graph_id]}
