"""Knowledge assets, and their way from a working draft through shared memory to the chain."""

import hashlib
from dataclasses import dataclass, field

from . import graphs, shared
from .wire import MIB, RefusalError, Reply, now, require, route

BASE = "/api/knowledge-assets"
STATUS = {"created": "draft-open", "finalized": "wm-sealed", "promoted": "swm-shared", "published": "vm-confirmed"}
LAYER = {"created": "WM", "finalized": "WM", "promoted": "SWM", "published": "VM"}


@dataclass
class Asset:
    graph_id: str
    sub_graph: str | None
    name: str
    uri: str
    state: str | None = None
    events: list = field(default_factory=list)
    upload: dict | None = None

    def layer(self, name):
        """The named graph that holds this asset's triples in `wm`, `swm` or `vm`."""
        return f"{self.uri}#{name}"

    def become(self, state):
        layers = {"fromLayer": LAYER.get(self.state, "none"), "toLayer": LAYER.get(state, "none")}
        self.events.append({"type": state, "timestamp": now(), **layers})
        self.state = state


def locate(node, scope, name):
    """The asset that a request means; its state is None if it was never created."""
    graph, sub_graph = graphs.find(node, scope.get("contextGraphId")), scope.get("subGraphName")
    require(isinstance(name, str) and graphs.NAME.fullmatch(name), 'Invalid "name"')
    require(not sub_graph or sub_graph in graph.sub_graphs, f'Sub-graph "{sub_graph}" has not been registered', 500)
    uri = "/".join(filter(None, [graph.listing["uri"], sub_graph, "assertion", node.agent_address, name]))
    return node.assets.setdefault(uri, Asset(graph.listing["id"], sub_graph, name, uri))


def write(node, asset, quads):
    require(asset.state != "finalized", "The asset is sealed", 409, code="KA_ASSERTION_ALREADY_FINALIZED")
    require(asset.state not in ("promoted", "published"), "No open draft", 409, code="KA_WM_LIFECYCLE_REQUIRED")
    node.triples.add(asset.layer("wm"), quads)
    if asset.state != "created":
        asset.become("created")
    return {"written": len(quads)}


def _seal(node, asset):
    quads = node.triples.read(asset.layer("wm"))
    require(quads, "The draft is empty", 409, code="ASSERTION_EMPTY")
    if asset.state != "finalized":
        asset.become("finalized")
    root = "0x" + hashlib.sha256(repr(quads).encode()).hexdigest()
    return {"assertionUri": asset.uri, "merkleRoot": root, "authorAddress": node.agent_address, "schemeVersion": 1}


def _share(node, asset):
    count = len(node.triples.read(asset.layer("wm")))
    if asset.state not in ("promoted", "published"):
        _seal(node, asset)
        shared.share(node, node.graphs[asset.graph_id], node.triples.read(asset.layer("wm")))
        _move(node, asset, "wm", "swm", "promoted")
    return {"swmShared": True, "promotedCount": count, "sealed": True, "publishReady": True}


def _publish(node, asset):
    require(asset.state == "promoted", "Seal and share it first", 409, code="VM_PUBLISH_PRECONDITION")
    if not node.graphs[asset.graph_id].on_chain_id:
        graphs.register(node, node.graphs[asset.graph_id])
    shared.drop(node, asset.graph_id, {quad["subject"] for quad in node.triples.read(asset.layer("swm"))})
    _move(node, asset, "swm", "vm", "published")
    node.published.append(asset.name)
    number = len(node.published)
    return {"kaId": str(number), "status": "confirmed", "ual": f"did:dkg:mock:31337/{number}", "txHash": "0x00"}


def _move(node, asset, source, target, state):
    node.triples.copy(asset.layer(source), asset.layer(target))
    node.triples.clear(asset.layer(source))
    asset.become(state)


@route("POST", BASE, body_limit=10 * MIB)
def create(node, request):
    body = request.json()
    asset = locate(node, body, body.get("name"))
    flags = [body.get("finalize", True), body.get("alsoShareSwm", False), body.get("alsoPublishVm", False)]
    require(all(isinstance(flag, bool) for flag in flags), "A flag is not a boolean")
    seals = flags[0] and bool(body.get("quads"))
    require(seals or not any(flags[1:]), "Sharing and publishing need a sealed asset")
    answer = {"name": asset.name, "assertionUri": asset.uri, "alreadyExists": asset.state in STATUS}
    if body.get("quads"):
        answer |= write(node, asset, body["quads"])
    elif asset.state not in STATUS:
        asset.become("created")
    answer |= _seal(node, asset) if seals else {}
    for wanted, phase, step in [(flags[1], "swm-share", _share), (flags[2], "vm-publish", _publish)]:
        try:
            answer |= step(node, asset) if wanted else {}
        except RefusalError as refusal:
            return Reply(207, {**answer, "created": True, "errors": [{"phase": phase, **refusal.reply.body}]})
    return Reply(201, {**answer, "status": STATUS[asset.state]})


@route("POST", f"{BASE}/*/wm/write", body_limit=10 * MIB)
def write_route(node, request, name):
    body = request.json()
    asset = locate(node, body, name)
    node.note_change(asset)
    return write(node, asset, body.get("quads"))


@route("POST", f"{BASE}/*/wm/finalize")
def finalize(node, request, name):
    return _seal(node, locate(node, request.json(), name))


@route("POST", f"{BASE}/*/swm/share")
def share(node, request, name):
    body = request.json()
    require("entities" not in body, "An asset is shared whole", code="KA_ATOMIC_SHARE_REQUIRED")
    require(not body.get("skipSeal"), "An asset is sealed first", code="UNSEALED_SHARE_UNSUPPORTED")
    return _share(node, locate(node, body, name))


@route("POST", f"{BASE}/*/vm/publish")
def publish(node, request, name):
    return _publish(node, locate(node, request.json(), name))


@route("POST", f"{BASE}/*/wm/pull-from")
def pull_from(node, request, name):
    body = request.json()
    asset, layer = locate(node, body, name), body.get("layer")
    require(layer in ("swm", "vm"), 'Invalid "layer"')
    count = len(node.triples.read(asset.layer(layer)))
    require(count, "Nothing to pull", 409, code="PULL_FROM_EMPTY_SOURCE")
    conflict = node.triples.read(asset.layer("wm")) and body.get("onConflict") != "replace"
    require(not conflict, "A draft is open", 409, code="WM_DRAFT_CONFLICT")
    node.triples.copy(asset.layer(layer), asset.layer("wm"))
    asset.become("created")
    return {"wmDraft": "open", "seededFrom": {"layer": layer}, "seeded": count, "fromLayer": layer}


@route("POST", f"{BASE}/*/wm/discard")
def discard(node, request, name):
    asset = locate(node, request.json(), name)
    require(LAYER.get(asset.state) == "WM", "No open draft", 409, code="KA_WM_LIFECYCLE_REQUIRED")
    node.triples.clear(asset.layer("wm"))
    asset.become("discarded")
    node.note_change(asset)
    return {"discarded": True}


@route("GET", f"{BASE}/*/wm/quads")
def read_quads(node, request, name):
    quads = node.triples.read(locate(node, request.query, name).layer("wm"))
    return {"quads": quads, "count": len(quads)}


@route("GET", f"{BASE}/*")
def history(node, request, name):
    asset = locate(node, request.query, name)
    require(asset.state, "Knowledge asset not found", 404)
    return {
        "contextGraphId": asset.graph_id,
        "agentAddress": node.agent_address,
        "name": name,
        "state": asset.state,
        "status": STATUS.get(asset.state),
        "memoryLayer": LAYER.get(asset.state),
        "assertionGraph": asset.uri,
        "events": asset.events,
    }
