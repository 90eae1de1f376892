"""Every tool, under the name and with the arguments that OriginTrail's own adapter gives it."""

from __future__ import annotations

from ..shared.environment import ADMIN, IMPORT, MESSAGING, PUBLISH, SHARING
from ..store.edits import ACTIONS, TARGETS
from ..sync.documents import LAYERS
from . import handlers
from .tool import QUADS, Parameter, Tool

_KA = "dkg_knowledge_asset_"
_ASSETS, _GRAPHS = "/api/knowledge-assets", "/api/context-graph"
_VIEWS = tuple(view for view, _weight in LAYERS.values())

_ANY_GRAPH = Parameter("context_graph_id", "A context graph's exact id.")
_GRAPH = _ANY_GRAPH.needed()
_SUB_GRAPH = Parameter("sub_graph_name", "A sub-graph of that graph.")
_NAME = Parameter("name", "The asset's name, with no slash or space.").needed()
_ASSET = (_GRAPH, _NAME, _SUB_GRAPH)
_QUADS = Parameter("quads", "Triples. An object that is no IRI or quoted RDF literal is stored as text.", QUADS)
_MEMBER = (_GRAPH, Parameter("agent_address", "The agent's 0x address.").needed())
_PEER = Parameter("peer_id", "The other node's peer id.").needed()
_IMPORTED = (_GRAPH, Parameter("assertion_uri", "The assertionUri that the import returned.").needed())
_FILE_HASH = Parameter("file_hash", "The fileHash that the import must have.")
_LIMIT = Parameter("limit", "The most results to return.", int)

# fmt: off
_TABLE = [
    Tool("dkg_memory", "Add, replace or remove one lasting fact, for every agent on this machine.",
         f"POST {_ASSETS}/memory/wm/write", handler=handlers.memory, needs_node=False, parameters=(
             Parameter("action", "What to do.", choices=ACTIONS).needed(),
             Parameter("content", "The fact. To remove: its whole text, or a part that only it has.").needed(),
             Parameter("target", "user for a fact about the user; a new fact defaults to memory.", choices=TARGETS),
             Parameter("old_text", "For replace: the old fact, or a part that only it has."),
             Parameter("team", "Only if the user asks to tell their team: its graph. remove then withdraws it."),
             Parameter("everywhere", "Recall it in every project, and not only in this repository.", bool))),
    Tool("memory_search", "Search facts, teams' facts, past turns and stored documents, best match first.",
         "POST /api/query", handler=handlers.memory_search, needs_node=False, parameters=(
             Parameter("query", "A question or keywords.").needed(),
             Parameter("limit", "The most hits to return: 20 unless given, 100 at most.", int),
             Parameter("context_graph_id", "A project's graph to search as well."))),
    Tool("memory_get", "Read the whole of a fact, an exchange or a session that recall or memory_search has named.",
         "POST /api/query", handler=handlers.memory_get, needs_node=False, parameters=(
             Parameter("id", "Its id, or the session that an earlier answer names.").needed(),
             Parameter("offset", "For another page: the next_offset or previous_offset of the last.", int))),
    Tool("dkg_query", "Run a read-only SPARQL query.", "POST /api/query", handler=handlers.query, parameters=(
        Parameter("sparql", "A SELECT, ASK, CONSTRUCT or DESCRIBE query.").needed(),
        _ANY_GRAPH,
        Parameter("view", "The layer to read; needs context_graph_id. Drafts are in working-memory.", choices=_VIEWS),
        Parameter("agent_address", "Whose working memory; this node's agent unless given."),
        Parameter("assertion_name", "Read only this asset."),
        Parameter("semantics", "Passed on, for nodes that have this option."))),

    Tool("dkg_status", "Show the node's state and its context graphs.", "GET /api/status", handler=handlers.status),
    Tool("dkg_wallet_balances", "Show the ETH and TRAC in the node's wallets.", "GET /api/wallets/balances"),
    Tool("dkg_find_agents", "List the agents that the node knows.", "GET /api/agents", (
        Parameter("framework", "Only agents of this framework."),
        Parameter("skill_type", "Only agents that offer this skill.", sent_as="skill_type"),
        Parameter("connection_status", "Only agents in this state, such as connected."),
        Parameter("local", "Only this node's own agents.", bool),
        _LIMIT,
        Parameter("cursor", "Where the last page ended."))),
    Tool("dkg_send_message", "Send a message to another node.", "POST /api/chat", (
        Parameter("peer_id", "The recipient's peer id or name.", sent_as="to").needed(),
        Parameter("text", "The message.", is_prose=True).needed()), MESSAGING),
    Tool("dkg_read_messages", "Read messages exchanged with other nodes.", "GET /api/messages", (
        Parameter("peer", "Only those with this peer."),
        _LIMIT,
        Parameter("since", "Only those after this Unix time, in milliseconds.", int))),
    Tool("dkg_invoke_skill", "Call a skill that another node offers.", "POST /api/invoke-skill", (
        _PEER,
        Parameter("skill_uri", "The skill's URI.").needed(),
        Parameter("input", "The skill's input.", is_prose=True).needed()), MESSAGING),

    Tool("dkg_list_context_graphs", "List context graphs.", f"GET {_GRAPHS}/list", handler=handlers.list_graphs,
         parameters=(Parameter("scope", "mine unless given.", choices=("mine", "all")),)),
    Tool("dkg_context_graph_create", "Create a context graph, private unless public is true.",
         f"POST {_GRAPHS}/create", handler=handlers.create_graph, parameters=(
             Parameter("name", "A name for people.").needed(),
             Parameter("id", "Its id; made from the name unless given."),
             Parameter("description", "What it is for.", is_prose=True),
             Parameter("public", "Let anyone read it.", bool, guard=SHARING),
             Parameter("allowed_agents", "The 0x addresses of further members.", list[str], guard=ADMIN))),
    Tool("dkg_subscribe", "Follow a context graph and fetch its data from peers.", f"POST {_GRAPHS}/subscribe", (
        _GRAPH,
        Parameter("include_shared_memory", "Fetch its shared working memory too.", bool))),
    Tool("dkg_participant_list", "List a graph's members.", f"GET {_GRAPHS}/{{context_graph_id}}/participants",
         (_GRAPH,)),
    Tool("dkg_join_request_list", "List requests to join a graph.",
         f"GET {_GRAPHS}/{{context_graph_id}}/join-requests", (_GRAPH,)),
    Tool("dkg_context_graph_invite", "Invite a node to a graph.", f"POST {_GRAPHS}/invite", (_GRAPH, _PEER), ADMIN),
    Tool("dkg_participant_add", "Add a member to a graph.",
         f"POST {_GRAPHS}/{{context_graph_id}}/add-participant", _MEMBER, ADMIN),
    Tool("dkg_participant_remove", "Remove a member from a graph.",
         f"POST {_GRAPHS}/{{context_graph_id}}/remove-participant", _MEMBER, ADMIN),
    Tool("dkg_join_request_approve", "Approve a request to join.",
         f"POST {_GRAPHS}/{{context_graph_id}}/approve-join", _MEMBER, ADMIN),
    Tool("dkg_join_request_reject", "Reject a request to join.",
         f"POST {_GRAPHS}/{{context_graph_id}}/reject-join", _MEMBER, ADMIN),
    Tool("dkg_sub_graph_create", "Create a sub-graph.", "POST /api/sub-graph/create", (_GRAPH, _SUB_GRAPH.needed())),
    Tool("dkg_sub_graph_list", "List a graph's sub-graphs.", "GET /api/sub-graph/list", (_GRAPH,)),

    Tool(f"{_KA}create", "Create an asset: an open draft or, given quads, a sealed one that takes no more writes.",
         f"POST {_ASSETS}", handler=handlers.create_asset, may_take_minutes=True, parameters=(
             _GRAPH, _NAME, _QUADS,
             Parameter("also_share_swm", "Share it with the members at once; needs quads.", bool, guard=SHARING),
             _SUB_GRAPH)),
    Tool(f"{_KA}write", "Append triples to a draft, creating it if need be.", f"POST {_ASSETS}/{{name}}/wm/write",
         (_GRAPH, _NAME, _QUADS.needed(), _SUB_GRAPH)),
    Tool(f"{_KA}finalize", "Seal a draft.", f"POST {_ASSETS}/{{name}}/wm/finalize", _ASSET),
    Tool(f"{_KA}share", "Seal a draft and move it to the memory that the graph's members share.",
         f"POST {_ASSETS}/{{name}}/swm/share", _ASSET, SHARING, handlers.share, may_take_minutes=True),
    Tool(f"{_KA}discard", "Delete a draft.", f"POST {_ASSETS}/{{name}}/wm/discard", _ASSET),
    Tool(f"{_KA}publish", "Publish a shared asset on the chain. This is permanent and costs gas and TRAC.",
         f"POST {_ASSETS}/{{name}}/vm/publish", guard=PUBLISH, handler=handlers.publish,
         may_take_minutes=True, parameters=(
             _GRAPH, _NAME,
             Parameter("publish_epochs", "For how many epochs to store it.", int),
             Parameter("publisher_node_identity_id_override", "The node identity to publish as, in decimal."),
             Parameter("register_if_needed", "Register the graph on the chain first.", bool),
             Parameter("access_policy", "For that registration: 0 public, 1 private.", int),
             _SUB_GRAPH)),
    Tool(f"{_KA}pull_from", "Open a new draft from a shared or published asset.",
         f"POST {_ASSETS}/{{name}}/wm/pull-from", (
             _GRAPH, _NAME,
             Parameter("layer", "Where to copy from.", choices=("swm", "vm")).needed(),
             Parameter("on_conflict", "If a draft is open; reject unless given.", choices=("reject", "replace")),
             _SUB_GRAPH)),
    Tool(f"{_KA}query", "Read all triples of a draft.", f"GET {_ASSETS}/{{name}}/wm/quads", _ASSET,
         handler=handlers.read_asset),
    Tool(f"{_KA}history", "Show an asset's state and what happened to it.", f"GET {_ASSETS}/{{name}}", _ASSET),
    Tool(f"{_KA}import_file", "Import a local file of up to 25 MiB into a draft.",
         f"POST {_ASSETS}/{{name}}/wm/import-file", guard=IMPORT, handler=handlers.import_file,
         may_take_minutes=True, parameters=(
             _GRAPH, _NAME,
             Parameter("file_path", "A file under one of the import roots.").needed(),
             Parameter("content_type", "Its media type; taken from its name unless given."),
             Parameter("ontology_ref", "An ontology to guide the extraction."),
             _SUB_GRAPH)),
    Tool(f"{_KA}import_artifact_resolve", "Describe an imported file.", f"POST {_ASSETS}/import-artifact/resolve",
         (*_IMPORTED, _FILE_HASH, _SUB_GRAPH)),
    Tool(f"{_KA}import_artifact_read_markdown", "Read an imported file as Markdown.",
         f"POST {_ASSETS}/import-artifact/read-markdown",
         (*_IMPORTED, _FILE_HASH, Parameter("max_bytes", "The most bytes to read.", int), _SUB_GRAPH)),
    Tool(f"{_KA}semantic_enrichment_write", "Append triples that you derived from an imported file to its asset.",
         f"POST {_ASSETS}/semantic-enrichment/write",
         (*_IMPORTED, Parameter("semantic_quads", _QUADS.about, QUADS).needed(), _SUB_GRAPH)),
]
# fmt: on

TOOLS = {tool.name: tool for tool in _TABLE}
