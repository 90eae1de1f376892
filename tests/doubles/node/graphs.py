"""Context graphs and their sub-graphs."""

import re
from dataclasses import dataclass, field

from .wire import now, require, route

BASE = "/api/context-graph"
URI_PREFIX = "did:dkg:context-graph:"
NAME = re.compile(r'[^/\s<>"{}|^`\\]{1,256}')


@dataclass(frozen=True)
class Origin:
    owner: str
    time: float


@dataclass
class Graph:
    """One node's copy. Each member has its own, and they differ until they sync."""

    listing: dict
    allowed: set = field(default_factory=set)
    revoked: set = field(default_factory=set)
    join_requests: list = field(default_factory=list)
    request_details: dict = field(default_factory=dict)
    shared: dict = field(default_factory=dict)  # each subject in shared memory, with its Origin
    assets: dict = field(default_factory=dict)  # on a later node, each share's graph, with its Origin
    keyed_for: list | None = None
    invited: list = field(default_factory=list)
    sub_graphs: dict = field(default_factory=dict)
    on_chain_id: str | None = None
    announced_by: str | None = None  # how other nodes learn of it: by a "beacon", or in the public "ontology" graph
    is_listed: bool = True

    @property
    def participants(self):
        """A revocation is for ever: whoever is admitted again does not come back here."""
        return sorted(address for address in self.allowed if address.lower() not in self.revoked)

    def lists(self, node):
        return self.permits(node) and node.agent_address.lower() not in self.revoked

    def permits(self, node):
        """Sync asks only this, and overlooks a revocation."""
        return node.agent_address.lower() in {address.lower() for address in self.allowed}

    def curated_by(self, node):
        return self.listing.get("curator") == f"did:dkg:agent:{node.agent_address}"


def _graph(graph_id, name, **details):
    listing = {"id": graph_id, "uri": URI_PREFIX + graph_id, "name": name, "isSystem": False}
    return Graph(listing | {"subscribed": True, "synced": True, "callerInvolved": False} | details)


def of_a_fresh_node():
    system = {"isSystem": True, "synced": False}
    fresh = [
        _graph("agents", "Agent Registry", description="Agent discovery and profiles", **system),
        _graph("ontology", "Ontology Registry", description="Shared ontology", **system),
        _graph("testing", "testing", description="Default context graph", accessPolicy="public", createdAt=now()),
    ]
    return {graph.listing["id"]: graph for graph in fresh}


def add(node, graph_id, name, private, announced_by=None, **details):
    details |= {"creator": f"did:dkg:agent:{node.peer_id}", "curator": f"did:dkg:agent:{node.agent_address}"}
    details |= {"accessPolicy": "private" if private else "public", "createdAt": now(), "callerInvolved": True}
    node.graphs[graph_id] = _graph(graph_id, name, **details)
    node.graphs[graph_id].allowed.add(node.agent_address)
    node.graphs[graph_id].announced_by = announced_by


def sync_definition(node, graph_id):
    """Another node's definition arrives with the ontology. The name is then taken, but the graph is never listed."""
    node.graphs[graph_id] = _graph(graph_id, graph_id)
    node.graphs[graph_id].is_listed = False


def find(node, graph_id):
    require(isinstance(graph_id, str) and graph_id, 'Missing "contextGraphId"')
    graph = node.graphs.get(graph_id.removeprefix(URI_PREFIX))
    require(graph, f'Context graph "{graph_id}" was not found', code="CONTEXT_GRAPH_NOT_FOUND")
    return graph


def register(node, graph):
    graph.on_chain_id = str(1 + sum(other.on_chain_id is not None for other in node.graphs.values()))


@route("POST", f"{BASE}/create")
def create(node, request):
    body = request.json()
    graph_id, policy = body.get("id"), body.get("accessPolicy")
    require(graph_id and body.get("name"), 'Missing "id" or "name"')
    require(re.fullmatch(r"[A-Za-z0-9_:/.@-]{1,256}", graph_id), "Invalid context graph id")
    require(graph_id not in node.graphs, f'Context graph "{graph_id}" already exists', 409)
    private = (type(policy) is int and policy == 1) or body.get("private") is True
    announced_by = None if body.get("private") is True else "beacon" if private else "ontology"
    add(
        node, graph_id, body["name"], private, announced_by, **{key: body[key] for key in body.keys() & {"description"}}
    )
    node.graphs[graph_id].allowed.update(body.get("allowedAgents", []))
    return {"created": graph_id, "uri": URI_PREFIX + graph_id}


@route("GET", f"{BASE}/list")
def list_all(node, request):
    require(not request.query, "Unknown query parameter")
    return {"contextGraphs": [graph.listing for graph in node.graphs.values() if graph.is_listed]}


@route("GET", f"{BASE}/exists")
def exists(node, request):
    return {"id": request.query.get("id"), "exists": request.query.get("id") in node.graphs}


@route("POST", f"{BASE}/register")
def register_route(node, request):
    graph_id = request.json().get("id")
    graph = find(node, graph_id)
    again = f'Context graph "{graph_id}" is already registered on-chain ({graph.on_chain_id})'
    require(not graph.on_chain_id, again, 409)
    register(node, graph)
    return {"registered": graph_id, "onChainId": graph.on_chain_id, "hint": "Context graph registered on-chain."}


@route("POST", "/api/sub-graph/create")
def create_sub_graph(node, request):
    body = request.json()
    graph, name = find(node, body.get("contextGraphId")), body.get("subGraphName", "")
    require("/" not in name, 'Invalid "subGraphName": Sub-graph names cannot contain "/"')
    reserved = name.startswith("_") or name in ("context", "assertion", "draft")
    require(NAME.fullmatch(name) and not reserved, 'Invalid "subGraphName"')
    listing = {"name": name, "uri": f"{graph.listing['uri']}/{name}", "createdBy": f"did:dkg:agent:{node.peer_id}"}
    graph.sub_graphs.setdefault(name, listing | {"createdAt": now(), "entityCount": 0, "tripleCount": 0})
    return {"created": name, "contextGraphId": body["contextGraphId"]}


@route("GET", "/api/sub-graph/list")
def list_sub_graphs(node, request):
    graph_id = request.query.get("contextGraphId")
    return {"contextGraphId": graph_id, "subGraphs": list(find(node, graph_id).sub_graphs.values())}
