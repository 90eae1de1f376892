import pytest

from tests.support.prime import run


@pytest.fixture
def root(home):
    return home.agent_dir / "sessions"


@pytest.fixture
def installed(home, node):
    run(home).succeeded()
    return home
