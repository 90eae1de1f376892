"""The runtime, called as its shells call it, against the node's double."""

import pytest

from tests.support.tools import Tools


@pytest.fixture(autouse=True)
def _scratch_environment(home, monkeypatch):
    monkeypatch.setattr("os.environ", home.environ())


@pytest.fixture
def dkg(home, node):
    return Tools(home.config).configure(daemon_url=node.url, dkg_home=str(home.dkg_home))


@pytest.fixture
def account(home):
    """The folder that setup makes for the account."""
    folder = home.path / ".local" / "share" / "dkg-fleet"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
