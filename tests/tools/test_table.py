"""Each tool reaches its route and has its effect."""

import jsonschema
import pytest
from dkg_fleet.shared.errors import DkgError
from dkg_fleet.tools.table import TOOLS

from tests.support.homes import write
from tests.support.tools import TRIPLE

FRIEND = "0xC0CDDfF67381958E65834125aDe6A91ccAae2e48"
ASSET_TOOLS = """create write finalize share discard publish pull_from query history import_file
import_artifact_resolve import_artifact_read_markdown semantic_enrichment_write"""
OTHER_TOOLS = """memory query status wallet_balances find_agents send_message read_messages invoke_skill
list_context_graphs context_graph_create subscribe participant_list join_request_list context_graph_invite
participant_add participant_remove join_request_approve join_request_reject sub_graph_create sub_graph_list"""


def test_the_table_has_upstreams_34_names_and_memory_get_each_with_a_valid_schema():
    names = {"memory_search", *(f"dkg_{name}" for name in OTHER_TOOLS.split())}
    names |= {f"dkg_knowledge_asset_{name}" for name in ASSET_TOOLS.split()}
    assert (set(TOOLS), len(names)) == ({*names, "memory_get"}, 34)
    for tool in TOOLS.values():
        jsonschema.Draft202012Validator.check_schema(tool.schema()["parameters"])


def test_the_node_and_its_wallets(dkg, node):
    node.balances = [{"address": node.agent_address, "eth": "0.5", "trac": "10", "symbol": "TRAC"}]
    status = dkg.status()
    assert status["peerId"] == node.peer_id
    assert [graph["id"] for graph in status["contextGraphs"]] == list(node.graphs)
    assert dkg.wallet_balances()["balances"] == node.balances


def test_other_agents(dkg, node):
    dkg.configure(allow_messaging=True)
    filters = {"skill_type": "a b&c", "connection_status": "self", "local": True, "limit": 5, "cursor": "c"}
    assert dkg.find_agents("DKG", **filters)["agents"][0]["name"] == node.name
    sent = {"framework": "DKG", "skill_type": "a b&c", "connectionStatus": "self", "local": "true", "limit": "5"}
    assert node.requests[-1].query == {**sent, "cursor": "c"}
    assert dkg.send_message(node.peer_id, "Hello")["delivered"]
    assert dkg.read_messages(node.peer_id, limit=1, since=7)["messages"][0]["text"] == "Hello"
    assert node.requests[-1].query == {"peer": node.peer_id, "limit": "1", "since": "7"}
    assert dkg.invoke_skill(node.peer_id, "urn:skill:echo", "ping")["output"] == "ping"


def test_a_graph_is_private_unless_asked_otherwise(dkg):
    dkg.configure(allow_sharing=True)
    dkg.context_graph_create("Team Notes!", description="Ours")
    dkg.context_graph_create("Open", id="open-notes", public=True)
    mine = {graph["id"]: graph["accessPolicy"] for graph in dkg.list_context_graphs()["contextGraphs"]}
    assert mine == {"team-notes": "private", "open-notes": "public"}
    assert "ontology" in [graph["id"] for graph in dkg.list_context_graphs("all")["contextGraphs"]]
    with pytest.raises(DkgError, match=r"already exists.*public"):
        dkg.context_graph_create("Open notes")


def test_subscriptions_and_sub_graphs(dkg, team):
    assert dkg.subscribe("theirs", include_shared_memory=False)["catchup"]["includeWorkspace"] is False
    dkg.sub_graph_create(team, "plans")
    assert [each["name"] for each in dkg.sub_graph_list(team)["subGraphs"]] == ["plans"]
    dkg.knowledge_asset_write(team, "services", [TRIPLE], sub_graph_name="plans")
    assert dkg.knowledge_asset_query(team, "services")["count"] == 0
    assert dkg.knowledge_asset_query(team, "services", sub_graph_name="plans")["count"] == 1


def test_members_of_a_graph_whose_id_has_a_slash(dkg, node):
    dkg.configure(allow_context_graph_admin_tools=True)
    graph = dkg.context_graph_create("Team", id=f"{node.agent_address}/team", allowed_agents=["0xFirst"])["created"]
    node.graphs[graph].join_requests += ["0xWelcome", "0xUnwelcome"]
    assert len(dkg.join_request_list(graph)["requests"]) == 2
    dkg.join_request_approve(graph, "0xWelcome")
    dkg.join_request_reject(graph, "0xUnwelcome")
    dkg.participant_add(graph, FRIEND)
    dkg.participant_remove(graph, "0xFirst")
    dkg.context_graph_invite(graph, "a-peer")
    assert dkg.participant_list(graph)["allowedAgents"] == [FRIEND, node.agent_address, "0xWelcome"]
    assert (node.graphs[graph].join_requests, node.graphs[graph].invited) == ([], ["a-peer"])


def test_an_asset_from_draft_to_chain_and_back(dkg, node, team):
    dkg.configure(allow_sharing=True)
    dkg.configure(allow_direct_publish=True)
    asset = (team, "services")

    def state():
        return dkg.knowledge_asset_history(*asset)["status"]

    assert dkg.knowledge_asset_create(*asset)["status"] == "draft-open"
    assert dkg.knowledge_asset_write(*asset, [TRIPLE])["written"] == 1
    dkg.knowledge_asset_finalize(*asset)
    assert state() == "wm-sealed"
    dkg.knowledge_asset_share(*asset)
    assert state() == "swm-shared"
    dkg.knowledge_asset_publish(*asset, 3, "7", register_if_needed=True, access_policy=1)
    assert [request.body for request in node.requests[-2:]] == [
        {"id": team, "accessPolicy": 1},
        {"contextGraphId": team, "options": {"publishEpochs": 3, "publisherNodeIdentityIdOverride": "7"}},
    ]
    assert state() == "vm-confirmed"
    dkg.knowledge_asset_pull_from(*asset, "vm", on_conflict="replace")
    assert dkg.knowledge_asset_query(*asset)["quads"][0]["object"] == '"Ledger"'
    dkg.knowledge_asset_discard(*asset)
    assert dkg.knowledge_asset_query(*asset)["count"] == 0

    dkg.knowledge_asset_create(team, "second", [TRIPLE], also_share_swm=True)
    dkg.knowledge_asset_publish(team, "second", register_if_needed=True)
    assert node.published == ["services", "second"]


def test_an_imported_file_is_read_back_and_enriched(dkg, home, team):
    text = '# Ledger\r\n\r\n--boundary\r\nCaf\u00e9 "notes"\r\n'
    path = write(home.path / "notes" / 'my "plan".md', text)
    dkg.configure(import_roots=[str(path.parent)])
    imported = dkg.knowledge_asset_import_file(team, "plan", str(path))
    where = (team, imported["assertionUri"])
    assert imported["extraction"]["status"] == "completed"
    assert dkg.knowledge_asset_import_artifact_resolve(*where)["artifact"]["fileHash"] == imported["fileHash"]
    assert dkg.knowledge_asset_import_artifact_read_markdown(*where, imported["fileHash"])["markdown"] == text
    assert dkg.knowledge_asset_import_artifact_read_markdown(*where, max_bytes=3)["markdown"] == "# L"
    dkg.knowledge_asset_semantic_enrichment_write(*where, [TRIPLE])
    assert TRIPLE["subject"] in [quad["subject"] for quad in dkg.knowledge_asset_query(team, "plan")["quads"]]


@pytest.mark.parametrize("spelling", [None, str, str.lower, "did:dkg:agent:{}".format])
def test_working_memory_is_queried_under_the_exact_address(dkg, node, team, spelling):
    dkg.knowledge_asset_write(team, "services", [TRIPLE])
    address = spelling and spelling(node.agent_address)
    answer = dkg.query("SELECT ?name WHERE { ?s ?p ?name }", team, "working-memory", address, "services")
    assert answer["result"]["bindings"] == [{"name": '"Ledger"'}]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("query", {}, "needs sparql"),
        ("query", {"sparql": "ASK {}", "view": "all"}, "one of working-memory"),
        ("status", {"verbose": True}, "no argument verbose"),
        ("memory_search", {"query": "ledger", "limit": True}, "type integer"),
        ("memory_search", {"query": "ledger", "limit": 101}, "1 to 100"),
        ("context_graph_create", {"name": "Open", "public": "false"}, "type boolean"),
        ("context_graph_create", {"name": "!!!"}, "Give an id"),
        ("participant_list", {"context_graph_id": ".."}, "only dots"),
        ("participant_list", {"context_graph_id": "\ud83d"}, "surrogate"),
        ("knowledge_asset_write", {"context_graph_id": "g", "name": "n", "quads": []}, "empty"),
        ("knowledge_asset_write", {"context_graph_id": "g", "name": "n", "quads": ["a b c"]}, "subject, predicate"),
    ],
)
def test_bad_arguments_are_explained_and_nothing_is_sent(dkg, node, tool, arguments, message):
    dkg.configure(allow_sharing=True).is_offline = True
    with pytest.raises(DkgError, match=message):
        getattr(dkg, tool)(**arguments)
    assert node.requests == []
