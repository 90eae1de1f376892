"""Read-only SPARQL over one memory layer of one context graph."""

import re

from . import shared
from .graphs import URI_PREFIX
from .wire import MIB, Reply, require, route

VIEWS = {"working-memory": "wm", "shared-working-memory": "swm", "verifiable-memory": "vm"}
NOT_SYNTAX = re.compile(r'"(?:[^"\\]|\\.)*"|<[^<>\s]*>|#.*')
READ_FORM = re.compile(r"\s*((PREFIX\s+\S*:|BASE)\s*)*(SELECT|CONSTRUCT|ASK|DESCRIBE)\b", re.IGNORECASE)
# The real node refuses these words even as variable names. SERVICE is ours: it would make the double call out.
FORBIDDEN = re.compile(r"\b(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|COPY|MOVE|ADD|SERVICE)\b", re.IGNORECASE)
UNION = re.compile(r"\bUNION\b", re.IGNORECASE)
MODIFIER = re.compile(
    r"\b(COUNT|SUM|MIN|MAX|AVG|SAMPLE|GROUP|GROUP_CONCAT|DISTINCT|ORDER|LIMIT|OFFSET)\b", re.IGNORECASE
)
UNKNOWN_GRAPH = Reply(
    503,
    {"error": "Who may read this graph cannot be determined", "code": "CONTEXT_GRAPH_READ_AUTHORITY_UNAVAILABLE"},
    {"Retry-After": "3"},
)


@route("POST", "/api/query", body_limit=10 * MIB)
def query(node, request):
    body = request.json()
    sparql, view = body.get("sparql"), body.get("view")
    require(sparql, 'Missing "sparql"')
    views = [*list(VIEWS)[:2], "verified-memory"] if node.is_rc_10 else VIEWS
    require(view is None or view in views, f'Invalid view "{view}". Supported: {", ".join(views)}')
    require(view is None or body.get("contextGraphId"), f"view '{view}' requires a contextGraphId to scope the query")
    syntax = NOT_SYNTAX.sub(" ", sparql)
    require(READ_FORM.match(syntax) and not FORBIDDEN.search(syntax), "SPARQL rejected: only reading is allowed")
    graph_id = body.get("contextGraphId", "").removeprefix(URI_PREFIX)
    if graph_id and graph_id not in node.graphs and not node.is_rc_10:
        return UNKNOWN_GRAPH
    is_refused = view and UNION.search(syntax) and MODIFIER.search(syntax) and not node.is_rc_10
    require(not is_refused, "A UNION with a modifier cannot run on a view of several graphs", 500)
    by_name = [shared.pool(graph_id), shared.owners(graph_id)] if graph_id in node.graphs and not view else []
    result = node.triples.query(sparql, _graphs(node, body, graph_id), by_name)
    result["bindings"] = result["bindings"][: node.most_rows]
    return {"result": result, "phases": {"execute": 0, "serverTotal": 0}}


def _graphs(node, body, graph_id):
    layer = VIEWS.get(body.get("view"), "vm")
    if layer == "wm" and body.get("agentAddress") != node.agent_address:
        return []
    if layer == "swm" and not body.get("assertionName") and not body.get("subGraphName"):
        return shared.graphs_in_view(node, graph_id)
    return [
        asset.layer(layer)
        for asset in node.assets.values()
        if graph_id in ("", asset.graph_id)
        and body.get("assertionName") in (None, asset.name)
        and body.get("subGraphName") in (None, asset.sub_graph)
    ]
