"""The tools that do more than send their arguments to their route."""

from __future__ import annotations

import mimetypes
import re
import secrets
from pathlib import Path
from urllib.parse import quote

from ..capture.remember import remember
from ..recall.search import search
from ..recall.whole import whole_of
from ..shared.client import Request, part_of
from ..shared.environment import SHARING
from ..shared.errors import DkgError
from ..shared.text import Json
from ..sync.team.sharing import edit_team
from . import guards, reserved
from .tool import Call

PUBLIC, PRIVATE = 0, 1
MOST_GRAPHS_IN_STATUS = 20


def memory(call: Call) -> Json:
    return (edit_team if call.arguments.get("team") else remember)(call.settings, call.arguments)


def memory_search(call: Call) -> Json:
    return search(call.settings, **call.arguments)


def memory_get(call: Call) -> Json:
    return whole_of(call.settings, call.arguments["id"].strip(), call.arguments.get("offset"))


def query(call: Call) -> Json:
    values = call.values()
    if values.get("view") == "working-memory":
        graph, asset = values.get("contextGraphId", ""), values.get("assertionName")
        reserved.refuse_reading_other_projects(call.settings, graph, asset)
        own = call.node.agent_address
        asked = values.get("agentAddress", own).removeprefix("did:dkg:agent:")
        values["agentAddress"] = own if asked.lower() == own.lower() else asked
    return call.send(values)


def read_asset(call: Call) -> Json:
    reserved.refuse_reading_other_projects(call.settings, call.arguments["context_graph_id"], call.arguments["name"])
    return call.send()


def status(call: Call) -> Json:
    """A node can know hundreds of graphs, which would fill the model's context."""
    found, listed = call.send(), call.node.call("GET", "/api/context-graph/list")
    graphs = part_of(listed, "contextGraphs")
    own = sorted(filter(_is_own, graphs), key=lambda graph: graph.get("id") != call.settings.context_graph)
    shown = graphs if len(graphs) <= MOST_GRAPHS_IN_STATUS else own[:MOST_GRAPHS_IN_STATUS]
    note = {"note": f"Only {len(shown)} of your own graphs are shown. dkg_list_context_graphs lists all."}
    return {**found, "contextGraphs": shown, "contextGraphCount": len(graphs), **(note if shown != graphs else {})}


def _is_own(graph: Json) -> bool:
    return not graph.get("isSystem") and graph.get("callerInvolved") is not False


def list_graphs(call: Call) -> Json:
    graphs = part_of(call.send({}), "contextGraphs")
    if call.arguments.get("scope") != "all":
        graphs = list(filter(_is_own, graphs))
    return {"contextGraphs": graphs, "count": len(graphs)}


def create_graph(call: Call) -> Json:
    values = call.values()
    values["accessPolicy"] = PUBLIC if values.pop("public", False) else PRIVATE
    if not values.setdefault("id", "-".join(re.findall("[a-z0-9]+", values["name"].lower()))):
        raise DkgError("No id can be made from that name. Give an id of letters, digits and hyphens.")
    if values["accessPolicy"] == PUBLIC:
        guards.require_open(SHARING, call.settings, values["id"])
        if guards.graph_id(values["id"]) in call.settings.team_graphs:  # sharing is open for these, but only in private
            raise DkgError(f"{values['id']} is a team's graph, and cannot be public. Give another id.")
    try:
        return call.send(values)
    except DkgError as error:
        if error.status != 409:
            raise
        graphs = part_of(call.node.call("GET", "/api/context-graph/list"), "contextGraphs")
        access = next((graph.get("accessPolicy") for graph in graphs if graph["id"] == values["id"]), None)
        raise DkgError(f"{values['id']} already exists and was left as it is: {access or 'unlisted'}.", 409) from None


def create_asset(call: Call) -> Json:
    return call.send(slow=call.arguments.get("also_share_swm", False))


def share(call: Call) -> Json:
    return call.send(slow=True)


def publish(call: Call) -> Json:
    values = call.values()
    policy = values.pop("accessPolicy", None)
    if policy not in (None, PUBLIC, PRIVATE):
        raise DkgError("access_policy must be 0 (public) or 1 (private).")
    if values.pop("registerIfNeeded", False):
        try:
            graph = {"id": values["contextGraphId"], "accessPolicy": policy}
            call.node.call("POST", "/api/context-graph/register", graph, slow=True)
        except DkgError as error:
            if "already registered" not in str(error):
                raise
    elif policy is not None:
        raise DkgError("access_policy applies only with register_if_needed.")
    options = {key: values.pop(key) for key in ("publishEpochs", "publisherNodeIdentityIdOverride") if key in values}
    return call.send({**values, "options": options or None}, slow=True)


def import_file(call: Call) -> Json:
    values = call.values()
    path = values.pop("filePath")
    content, name = guards.read_importable(path, call.settings), Path(path).name
    kind = "text/markdown" if name.lower().endswith((".md", ".markdown")) else mimetypes.guess_type(name)[0]
    values.setdefault("contentType", kind or "application/octet-stream")
    parts = {f'name="{key}"': value.encode() for key, value in values.items()}
    parts[f'name="file"; filename="{quote(name, safe=" ")}"'] = call.masker.file(content, values["contentType"])
    boundary = secrets.token_hex(16)
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {field}\r\n\r\n".encode() + value + b"\r\n"
        for field, value in parts.items()
    )
    form = body + f"--{boundary}--\r\n".encode()
    return call.node.send(Request("POST", call.path, form, f"multipart/form-data; boundary={boundary}", slow=True))
