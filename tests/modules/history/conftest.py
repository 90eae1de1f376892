import pytest

from tests.support.prime import run

pytest.register_assert_rewrite("tests.modules.history.sessions")


@pytest.fixture
def root(home):
    return home.agent_dir / "sessions"


@pytest.fixture
def installed(home, node):
    run(home).succeeded()
    return home
