"""No other node learns of the graph that holds a developer's memory, whoever comes to create it first."""

import pytest

from tests.doubles.node import DkgNode, graphs
from tests.support.modules import converge, run_module
from tests.support.tools import Tools, store_turn

pytestmark = pytest.mark.slow

AGENTS = ["prime", "hermes", "claude", "codex"]
CREATE, STEP = "/api/context-graph/create", "create the private graph agent-context"


def announcements(node):
    """For each graph that this node made."""
    return {name: graph.announced_by for name, graph in node.graphs.items() if graph.curated_by(node)}


def memory_check(home):
    return next(check for check in run_module("prime_health", home)["checks"] if check["name"] == "memory")


@pytest.mark.parametrize("agent", AGENTS)
def test_setup_creates_both_graphs_before_anything_else(home, node, agent):
    result = converge(f"{agent}_adapter", home, config={"context_graph": "notes"})
    assert [step for step in result["steps"] if " graph " in step] == [STEP, "create the private graph notes"]
    assert next(request.path for request in node.requests if request.method != "GET") == CREATE
    store_turn(node, "From the node's own chat", "Noted")
    assert announcements(node) == {"agent-context": None, "notes": None}

    del node.graphs["notes"]
    assert converge(f"{agent}_adapter", home)["steps"][0] == "create the private graph notes"


def test_a_teams_graph_is_left_to_the_team(home, node):
    converge("claude_adapter", home, config={"context_graph": "platform", "team_graphs": ["platform"]})
    assert list(announcements(node)) == ["agent-context"]


def test_a_graph_that_exists_unlisted_is_not_created_again(home, node):
    graphs.sync_definition(node, "agent-context")
    result = converge("prime_adapter", home)
    assert (result["status"], STEP in result["steps"]) == ("configured", False)


@pytest.mark.parametrize("status", [409, 500])
def test_a_refused_create_is_reported_and_setup_goes_on(home, node, status):
    node.inject(CREATE, status)
    result = run_module("claude_adapter", home).succeeded()
    assert (result["status"], STEP in result["steps"]) == ("degraded", False)
    assert "The private graph agent-context was not created" in result.warnings


@pytest.fixture
def dkg(home, node):
    """Set up while the node was down."""
    node.stop(clean=False)
    run_module("prime_adapter", home).succeeded()
    node.start()
    return Tools(home.config)


def test_a_missing_graph_is_empty_and_healthy_until_the_first_fact_creates_it(home, node, dkg):
    assert memory_check(home)["ok"]
    assert [request.path for request in node.requests].count("/api/query") == 1, "waiting changes nothing"
    assert (dkg.found("quagga"), announcements(node)) == ([], {})
    assert "queued" not in dkg.memory("add", "The quagga is extinct")
    assert announcements(node) == {"agent-context": None}


def test_a_turn_waits_for_the_graph_rather_than_have_the_node_create_it(node, dkg):
    node.inject(CREATE, 500)
    dkg.say("Hello")
    assert announcements(node) == {}
    node.faults.clear()
    dkg.sync()
    assert (len(node.turns), announcements(node)) == (1, {"agent-context": None})


def test_health_does_not_blame_the_store_for_a_graph_that_may_not_be_read(home, node):
    run_module("prime_adapter", home).succeeded()
    node.inject("/api/query", 503, {"code": "CONTEXT_GRAPH_READ_AUTHORITY_UNAVAILABLE"}, {"Retry-After": "3"})
    assert "who may read" in memory_check(home)["detail"]


@pytest.mark.parametrize("service", [False, True])
def test_the_node_module_creates_it_at_a_start_and_in_a_running_node(machine, manager, tmp_path, service):
    with DkgNode(tmp_path / "double", tmp_path / "agent") as node:
        machine.behave(rest_of_api=[node.port, node.token])
        machine.converge(service=service)
        assert announcements(node) == {"agent-context": None}
        del node.graphs["agent-context"]
        assert machine.converge(service=service)["steps"] == [STEP]
        assert announcements(node) == {"agent-context": None}
