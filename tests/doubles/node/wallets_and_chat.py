"""Wallets, the list of agents and chat, on a node that has no chain and chats only with itself.

Only failures were recorded for chat, and nothing for skills: their successes here are a guess.
"""

from .wire import require, route

CHAIN = "mock:31337"
OTHER_WALLETS = ["0xC0CDDfF67381958E65834125aDe6A91ccAae2e48", "0x6eD4E6F3a64bBa2a06b2160cCC8a7CdA6644b203"]
AGENT_FILTERS = {"framework", "skill_type", "connectionStatus", "local", "limit", "cursor"}


@route("GET", "/api/wallets")
def wallets(node, _request):
    return {"wallets": [node.agent_address, *OTHER_WALLETS], "chainId": CHAIN}


@route("GET", "/api/wallets/balances")
def balances(node, _request):
    """Set `node.balances` to give it a chain."""
    answer = {"wallets": [row["address"] for row in node.balances], "balances": node.balances}
    return answer | {"chainId": CHAIN, "rpcUrl": None} | ({} if node.balances else {"error": "Chain not configured"})


@route("GET", "/api/chain/rpc-health", public=True)
def rpc_health(_node, _request):
    return {"ok": False, "rpcUrl": None, "latencyMs": None, "blockNumber": None, "error": "Chain not configured"}


@route("GET", "/api/agents")
def agents(node, request):
    require(request.query.keys() <= AGENT_FILTERS, "Unknown query parameter")
    address = node.agent_address.lower()
    myself = {"agentUri": f"did:dkg:agent:{address}", "name": node.name, "peerId": node.peer_id, "framework": "DKG"}
    myself |= {"nodeRole": "edge", "agentAddress": address, "connectionStatus": "self", "lastSeen": 0}
    myself |= dict.fromkeys(["connectionTransport", "connectionDirection", "connectedSinceMs", "latencyMs"])
    return {"agents": [myself] if request.query.get("framework", "DKG") == "DKG" else []}


@route("POST", "/api/chat")
def chat(node, request):
    body = request.json()
    require(body.get("to") and body.get("text"), 'Missing "to" or "text"')
    require(body["to"] in (node.name, node.peer_id), f'Agent "{body["to"]}" not found', 404)
    node.messages.append({"peer": node.peer_id, "text": body["text"]})
    return {"delivered": True}


@route("GET", "/api/messages")
def messages(node, request):
    return {"messages": node.messages[-int(request.query.get("limit", 0)) :]}


@route("POST", "/api/invoke-skill")
def invoke_skill(_node, request):
    body = request.json()
    require(body.get("peerId") and body.get("skillUri"), 'Missing "peerId" or "skillUri"')
    return {"success": True, "output": body.get("input")}
