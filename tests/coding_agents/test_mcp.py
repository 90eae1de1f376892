"""`dkg-fleet mcp`."""

import json
import subprocess
from pathlib import Path

import pytest
from dkg_fleet.tools.table import TOOLS

from tests.coding_agents.support import Host
from tests.support.agents import NODE_DIR, PATIENCE, wait_for
from tests.support.coding_agents import PACKAGES
from tests.support.command import dkg_fleet, remembered
from tests.support.homes import write

pytestmark = pytest.mark.slow

FACT = "The staging database is called heron."
PUBLISH, ASSET = "dkg_knowledge_asset_publish", {"context_graph_id": "notes", "name": "plan"}


def test_a_session_with_the_client_of_the_official_sdk(claude):
    claude.configure(mcp_tools="all")
    calls = [
        {"name": "dkg_memory", "arguments": {"action": "add", "content": FACT}},
        {"name": "memory_search", "arguments": {"query": "staging database"}},
        {"name": PUBLISH, "arguments": ASSET},
    ]
    script = Path(__file__).with_name("sdk_client.cjs")
    command = [NODE_DIR / "node", script, json.dumps(claude.agent.server), json.dumps(calls)]
    environment = {**claude.environment, "NODE_PATH": str(PACKAGES)}
    seen = json.loads(subprocess.check_output(command, env=environment, cwd=claude.cwd, timeout=PATIENCE))

    assert (seen["server"]["name"], seen["errors"]) == ("dkg-fleet", [])
    assert {"dkg_memory", "dkg_query"} <= {tool["name"] for tool in seen["tools"]}
    assert [result["isError"] for result in seen["results"]] == [False, False, True]
    assert FACT in seen["results"][1]["content"][0]["text"]


def test_a_call_that_is_cancelled_is_neither_answered_nor_carried_out(claude, home):
    arguments = {"action": "add", "content": FACT}
    call = {"name": "dkg_memory", "arguments": arguments, "_meta": {"claudecode/toolUseId": "not written yet"}}
    with claude.server() as client:  # which asserts that nothing is left to read
        client.write({"jsonrpc": "2.0", "id": "slow", "method": "tools/call", "params": call})
        client.write({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "slow"}})
        assert client.request("ping")["result"] == {}
    assert remembered(home) == []


def test_only_the_memory_tools_are_on_by_default(claude, node):
    with claude.server() as client:
        marks = {name: tool["annotations"]["readOnlyHint"] for name, tool in client.tools().items()}
        assert marks == {"dkg_memory": False, "memory_search": True, "memory_get": True}
        node.requests.clear()
        assert "claude_adapter_mcp_tools: all" in client.call("dkg_status")
        assert node.requests == []


def test_a_closed_tool_is_hidden_and_a_guard_closes_at_once(claude, node):
    claude.configure(mcp_tools="all", allow_sharing=True, allow_messaging=True)
    with claude.server() as client:
        tools = client.tools()
        closed = {"allow_direct_publish", "allow_context_graph_admin_tools"}
        assert set(tools) == {name for name, tool in TOOLS.items() if tool.guard not in closed}
        assert {name.removeprefix("dkg_") for name, tool in tools.items() if tool["annotations"]["readOnlyHint"]} == {
            *("memory_search", "memory_get", "query", "status", "wallet_balances", "find_agents", "read_messages"),
            *("list_context_graphs", "participant_list", "join_request_list", "sub_graph_list"),
            *("knowledge_asset_query", "knowledge_asset_history"),
            *("knowledge_asset_import_artifact_resolve", "knowledge_asset_import_artifact_read_markdown"),
        }
        assert "contextGraphs" in client.call("dkg_status")
        claude.configure(allow_messaging=False, import_roots=["~"])
        node.requests.clear()
        assert "claude_adapter_allow_messaging" in client.call("dkg_send_message", peer_id="p", text="Hi")
        assert "dkg_send_message" not in client.tools()
        own = write(claude.home.path / ".claude.json", {})
        assert "may hold a secret" in client.call("dkg_knowledge_asset_import_file", **ASSET, file_path=str(own))
        assert node.requests == []


def test_a_fact_is_masked_and_none_comes_from_an_excluded_folder(claude, home, node, dkg):
    with claude.server() as client:
        assert "masked" in client.call("dkg_memory", action="add", content=f"The node takes {node.token}")
        dkg_fleet(home, "exclude")
        assert "you have excluded this folder" in client.call("dkg_memory", action="add", content=FACT)
    assert dkg.found("node staging") == ["The node takes [masked]"]


def test_a_fact_waits_for_a_node_that_is_down(claude, node):
    with claude.server() as client:
        node.stop()
        assert client.call("dkg_memory", action="add", content=FACT)["success"]
        assert FACT in str(client.call("memory_search", query="staging"))
    node.start()
    wait_for(lambda: FACT in node.held(), "the worker")


def test_bad_requests_get_errors_and_a_slow_call_holds_up_no_other(claude, node):
    with claude.server() as client:
        assert client.request("server/discover")["error"]["code"] == -32601
        for asked, agreed in (("2025-06-18", "2025-06-18"), ("1999-01-01", "2025-11-25")):
            assert client.request("initialize", protocolVersion=asked)["result"]["protocolVersion"] == agreed
        client.write({"jsonrpc": "2.0", "method": "notifications/initialized"})
        for line, code in ((b"\xff{", -32700), (b"[]", -32700), (b'{"id": 1}', -32600)):
            client.write(line)
            assert client.read()["error"]["code"] == code
        assert client.request("tools/call", name="nothing")["error"]["code"] == -32602
        assert client.request("tools/call", name="dkg_memory", arguments=[1])["error"]["code"] == -32602
        assert "needs query" in client.call("memory_search")

        claude.configure(mcp_tools="all")
        node.inject("/api/*", delay=600)
        client.write({"id": "slow", "method": "tools/call", "params": {"name": "dkg_status"}})
        assert client.request("ping")["result"] == {}
        node.stop()
        assert client.read()["id"] == "slow"


def test_any_other_client_gets_the_rules_of_a_connected_agent(claude, home):
    claude.configure(mcp_tools="all")
    with Host(home, "claude").server([home.path / ".local/bin/dkg-fleet", "mcp"]) as client:
        assert "claude_adapter_allow_direct_publish" in client.call(PUBLISH, **ASSET)
    refused = dkg_fleet(home, "mcp", "codex")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "No codex is connected" in refused.stderr
