"""The extension inside a real agent: pi, or Prime Agent when PRIME_AGENT_BIN is set."""

from pathlib import Path

import pytest

from tests.doubles.node import DkgNode
from tests.support.agents import PRIME_AGENT_BIN, Agent
from tests.support.bridge import Bridge
from tests.support.homes import TOKEN, Home, write
from tests.support.modules import run_module
from tests.support.playbooks import provision

collect_ignore = ["test_pi_only.py"] if PRIME_AGENT_BIN else ["test_prime_agent_only.py", "test_service.py"]

SETTINGS = {
    "extensions": [str(Path(__file__).with_name("neighbour.ts"))],
    "retry": {"baseDelayMs": 10, "maxRetries": 1, "provider": {"maxRetries": 0}},
    "compaction": {"keepRecentTokens": 1},
}


def _provision(home, **variables):
    write(home.settings, SETTINGS)
    provision(home, prime_adapter_bridge_token=TOKEN, prime_adapter_register_with_node=False, **variables)
    return home


@pytest.fixture
def provisioned(home):
    return _provision(home)


@pytest.fixture
def node(home):
    with DkgNode(home.dkg_home, home.agent_dir) as node:
        yield node


@pytest.fixture
def connected(home, node):
    """A home whose adapter has found the node and registered with it."""
    write(home.settings, SETTINGS)
    run_module("prime_adapter", home).succeeded()
    return home


@pytest.fixture(scope="session")
def shared_agent(tmp_path_factory, shared_model):
    """With no digest, which would carry one test's sessions into the next."""
    home = _provision(Home(tmp_path_factory.mktemp("home")), prime_adapter_session_digest=False)
    with Agent(home, shared_model.url) as agent:
        yield agent


@pytest.fixture
def agent(shared_agent, model):
    """A new session in an agent that is already running, which is much cheaper than a new agent."""
    shared_agent.call("new_session")
    shared_agent.events.clear()
    yield shared_agent
    reports = [event for event in shared_agent.events if event["type"] in ("extension_error", "extension_ui_request")]
    reports = [report for report in reports if report.get("notifyType") != "info"]
    assert not [report for report in reports if report.get("extensionPath") != "<runtime>"], "The extension failed"


@pytest.fixture
def bridge(agent):
    return Bridge(agent.home, agent.session_id)
