"""The registry of local agents."""

from . import bridges, hermes_setup, upstream_setup
from .wire import now, require, route

BASE = "/api/local-agent-integrations"
CHAT = ["localChat", "connectFromUi", "installNode"]
MEMORY = ["dkgPrimaryMemory", "wmImportPipeline", "nodeServedSkill"]
ACCEPTED = {
    "transport": ["kind", "bridgeUrl", "gatewayUrl", "healthUrl"],
    "capabilities": [*CHAT, *MEMORY, "chatAttachments"],
    "manifest": ["packageName", "version", "setupEntry"],
    "runtime": ["status", "ready", "lastError"],
}
NO_PROFILE = (
    "Hermes disconnect failed: Hermes profile metadata is missing; run dkg hermes disconnect for the target profile."
)


def _built_in(integration_id, name, kind, capabilities):
    return {
        "name": name,
        "description": f"Connect a local {name} agent through the DKG node.",
        "capabilities": dict.fromkeys(capabilities, True),
        "manifest": {
            "packageName": f"@origintrail-official/dkg-adapter-{integration_id}",
            "setupEntry": "./setup-entry.mjs",
        },
        "transport": {"kind": kind},
    }


BUILT_IN = {
    "hermes": _built_in("hermes", "Hermes", "hermes-openai", ACCEPTED["capabilities"]),
    "openclaw": _built_in("openclaw", "OpenClaw", "openclaw-channel", CHAT + MEMORY),
    "prime-agent": _built_in("prime-agent", "Prime Agent", "prime-agent-channel", CHAT),
}


def describe(node, integration_id):
    stored, built_in = node.integrations.get(integration_id, {}), BUILT_IN.get(integration_id, {})
    require(stored or built_in, f"Unknown integration: {integration_id}", 404)
    names = {"id": integration_id, "name": integration_id, "description": f"{integration_id} local agent integration"}
    record = {**names, "enabled": False, **built_in, **stored}
    for part in [*ACCEPTED, "metadata"]:
        record[part] = {**built_in.get(part, {}), **stored.get(part, {})}
    if integration_id == "prime-agent":
        record["metadata"] |= bridges.session_summary(node)
    return {**record, "status": record["runtime"].get("status", "configured" if record["enabled"] else "disconnected")}


def describe_all(node):
    records = [describe(node, integration_id) for integration_id in {*BUILT_IN, *node.integrations}]
    return sorted(records, key=lambda record: record["name"].lower())


def _merge(node, integration_id, patch):
    stored, stamp = node.integrations.setdefault(integration_id, {}), now()
    stored |= {key: patch[key] for key in ("name", "description", "enabled") if key in patch}
    for part, keys in ACCEPTED.items():
        given = {key: value for key, value in patch.get(part, {}).items() if key in keys}
        if part == "transport" and given:
            given = {key: value.rstrip("/") for key, value in given.items()}
            stored[part] = stored.get(part, {}) if integration_id == "hermes" else {}
        stored[part] = stored.get(part, {}) | given
    stored["metadata"] = stored.get("metadata", {}) | patch.get("metadata", {})
    stored["updatedAt"] = stored["runtime"]["updatedAt"] = stamp
    return describe(node, integration_id)


def connect(node, body):
    integration_id = str(body.get("id") or "").strip().lower()
    require(integration_id, 'Missing "id"')
    stored = node.integrations.setdefault(integration_id, {})
    stored.setdefault("connectedAt", now())
    if stored.get("metadata", {}).get("userDisabled"):
        stored["metadata"]["userDisabled"] = False
    runtime = {"status": "configured", **body.get("runtime", {})}
    record = _merge(node, integration_id, {"enabled": True, **body, "runtime": runtime})
    if integration_id != "prime-agent" or body.get("metadata", {}).get("source") != "node-ui":
        return record
    if error := _failure_of(upstream_setup.setup, node):
        return _merge(node, integration_id, {"runtime": {"status": "error", "ready": False, "lastError": error}})
    return refresh(node, integration_id)


def update(node, integration_id, patch):
    if patch.get("enabled") is not False and patch.get("runtime", {}).get("status") != "disconnected":
        return _merge(node, integration_id, patch)
    runtime = {**patch.get("runtime", {}), "status": "disconnected", "ready": False, "lastError": None}
    profile = node.integrations.get(integration_id, {}).get("metadata", {}).keys() & {"hermesHome", "profileName"}
    if integration_id == "hermes" and not profile:
        return _merge(node, integration_id, {"runtime": {**runtime, "status": "error", "lastError": NO_PROFILE}})
    if integration_id == "hermes":
        runtime["lastError"] = _failure_of(hermes_setup.restore, node)
    if integration_id == "prime-agent":
        patch = {}  # the real node passes on only the runtime here
        runtime["lastError"] = _failure_of(upstream_setup.restore, node)
    metadata = {**patch.get("metadata", {}), "userDisabled": True}
    return _merge(node, integration_id, {**patch, "enabled": False, "runtime": runtime, "metadata": metadata})


def refresh(node, integration_id):
    require(integration_id in BUILT_IN, "Unknown integration", 404)
    error = bridges.health(node, 3).get("error") if integration_id == "prime-agent" else "fetch failed"
    runtime = {"status": "degraded" if error else "ready", "ready": not error, "lastError": error}
    return _merge(node, integration_id, {"runtime": runtime})


def _failure_of(action, node):
    try:
        action(node)
    except (OSError, ValueError) as error:
        return str(error)
    return None


@route("GET", BASE)
def list_route(node, _request):
    return {"integrations": describe_all(node)}


@route("GET", f"{BASE}/*")
def get_route(node, _request, integration_id):
    return {"integration": describe(node, integration_id)}


@route("POST", f"{BASE}/connect")
def connect_route(node, request):
    return {"ok": True, "integration": connect(node, request.json())}


@route("PUT", f"{BASE}/*")
def update_route(node, request, integration_id):
    return {"ok": True, "integration": update(node, integration_id, request.json())}


@route("POST", f"{BASE}/*/refresh", locked=False)
def refresh_route(node, _request, integration_id):
    return {"ok": True, "integration": refresh(node, integration_id)}
