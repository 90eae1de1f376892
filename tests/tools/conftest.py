"""The tools, called as an agent calls them, against the node's double."""

import os

import pytest

from tests.doubles.node import DkgNode
from tests.support.tools import Tools


@pytest.fixture(autouse=True)
def _no_guard_from_the_developers_shell(monkeypatch):
    for name in [name for name in os.environ if "DKG_" in name]:
        monkeypatch.delenv(name)


@pytest.fixture
def node(home):
    with DkgNode(home.dkg_home, home.agent_dir) as node:
        yield node


@pytest.fixture
def dkg(home, node):
    return Tools(home.config).configure(daemon_url=node.url, dkg_home=str(home.dkg_home))


@pytest.fixture
def team(dkg):
    return dkg.context_graph_create("Team")["created"]
