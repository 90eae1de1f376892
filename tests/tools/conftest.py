"""The tools, called as an agent calls them, against the node's double."""

import pytest

from tests.doubles.node import DkgNode
from tests.support.tools import Tools


@pytest.fixture(autouse=True)
def _no_guard_from_the_developers_shell(monkeypatch):
    for name in ("DKG_ALLOW_DIRECT_PUBLISH", "DKG_ALLOW_CONTEXT_GRAPH_ADMIN_TOOLS", "DKG_IMPORT_ROOTS"):
        monkeypatch.delenv(name, raising=False)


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
