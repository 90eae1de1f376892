import pytest

from tests.coding_agents.support import Host, connect, settle
from tests.support.tools import Tools


@pytest.fixture
def connected(home, node):
    """Connects an agent, and gives a session of it."""

    def session_of(name, **config):
        connect(home, name, **config)
        settle(home)
        return Host(home, name)

    yield session_of
    settle(home)


@pytest.fixture
def claude(connected):
    return connected("claude")


@pytest.fixture(params=["claude", "codex"])
def host(request, connected):
    return connected(request.param)


@pytest.fixture
def dkg(home, node):
    """Another agent on the same node."""
    return Tools(home.path / "other" / ".state" / "dkg.json").configure(
        daemon_url=node.url, dkg_home=str(home.dkg_home)
    )
