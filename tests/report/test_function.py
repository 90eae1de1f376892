"""Health proves that memory works, and says so when the agent is missing."""

import json

import pytest

from tests.doubles.node import about
from tests.hermes import installs
from tests.support import reports
from tests.support.command import dkg_fleet
from tests.support.homes import write
from tests.support.modules import run_module

pytestmark = pytest.mark.usefixtures("node")


def failures(result):
    return {check["name"]: f"{check['detail']} {check['fix']}" for check in result["checks"] if not check["ok"]}


def test_memory_is_proved_without_a_write(agent, home, node):
    agent.install()
    before = home.snapshot()
    node.requests.clear()
    result = agent.health()
    assert (result["status"], "memory" in [check["name"] for check in result["checks"]]) == ("idle", True)
    sent = {request.path: request.body for request in node.requests if request.method != "GET"}
    assert sent.pop("/api/query")
    assert sent == {"/api/knowledge-assets/turn-notes/wm/write": {}}
    assert (node.assets, home.snapshot()) == ({}, before)


def test_a_dead_store_or_a_missing_route_is_degraded_and_the_command_agrees(agent, home, node, monkeypatch):
    agent.install()
    for path, fault, version, words in (
        (
            "/api/query",
            {"status": 500},
            "10.0.18",
            "HTTP 500, so it cannot be compared with the store. Its store may be down",
        ),
        ("/api/query", {"status": 503, "headers": {"Retry-After": "60"}}, "10.0.18", "HTTP 503"),
        ("/api/query", {"status": 200, "body": {"result": None}}, "10.0.18", "no usable answer"),
        ("*/wm/write", {"status": 500}, "10.0.18", "it gets no copy of memory"),
        ("*/wm/write", {"status": 404}, "10.0.4", "Upgrade the node to 10.0.18 or later"),
        ("/api/knowledge-assets*", {"status": 404}, "10.0.0-rc.10", "node 10.0.0-rc.10 does not serve"),
        ("/api/knowledge-assets*", {"status": 404}, "11.0.0", "a newer dkg.fleet"),
    ):
        monkeypatch.setattr(about, "VERSION", version)
        node.faults.clear()
        node.inject(path, **{"body": {"error": node.token}, **fault})
        result = agent.health()
        assert (result["status"], list(failures(result))) == ("degraded", ["memory"])
        assert words in failures(result)["memory"]
        assert node.token not in json.dumps(result)
    shown = dkg_fleet(home, "status")
    assert (shown.returncode, failures(result)["memory"] in shown.stdout) == (1, True)


@pytest.mark.slow
def test_a_store_that_hangs_is_degraded_in_time(agent, home, node):
    agent.install()
    node.inject("/api/query", delay=60)
    result = run_module(f"{agent.name}_health", home, timeout=2)
    assert result["status"] == "degraded"
    assert "no usable answer to /api/query" in failures(result)["memory"]


def test_a_node_that_is_down_is_one_fault(agent, node):
    agent.install()
    node.stop()
    result = agent.health()
    assert (result["status"], list(failures(result))) == ("degraded", ["node"])
    assert "memory" in [check["name"] for check in result["skipped_checks"]]


@pytest.mark.parametrize("has_adapter", [True, False])
def test_a_host_without_the_agent_says_so_in_its_row(agent, home, tmp_path, has_adapter):
    def installs_of(state):
        return [{"agent": agent.name, "state": state}]

    def advice(state="present"):
        result = {"agents": [agent.health()], "__dkg_account": {"user": None, "installs": installs_of(state)}}
        output = reports.report(tmp_path / "report", {"laptop": reports.host(result)}).output
        skipped = result["agents"][0]["skipped_checks"]
        return [check["name"] for check in skipped].count("agent"), "agent (advice)" in output

    if has_adapter:
        agent.install()
    assert advice() == (1, True)
    assert advice("absent") == (1, False)
    write(home.path / ".local/bin/prime-agent", "#!/bin/sh\necho --extension\n", 0o755)
    installs.uv(home.path, "0.0.0")  # a Hermes that states no version is still there
    assert advice() == (0, False)
