import pytest

from tests.coding_agents.support import Host, connect, settle
from tests.support.repositories import repository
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


@pytest.fixture
def shop(home):
    return repository(home.path / "shop")


@pytest.fixture
def session(home, shop):
    """Gives a new one, in the shop and with no node."""
    for name in ("claude", "codex"):
        connect(home, name, use_node=False)
    yield lambda name="claude", cwd=shop: Host(home, name, cwd)
    settle(home)
