import pytest

from tests.hermes.conftest import closed_url, hermes, model, profile  # noqa: F401
from tests.release.releases import TODAY, released


@pytest.fixture
def node(node):
    """As the node was when these were released. Release 1.0.0 cannot store its first fact on a later one."""
    node.is_rc_10 = True
    return node


@pytest.fixture(scope="session")
def old(tmp_path_factory):
    with released("1.0.0", tmp_path_factory.mktemp("1.0.0")) as release:
        yield release


@pytest.fixture(scope="session")
def v1_1_0(tmp_path_factory):
    with released("1.1.0", tmp_path_factory.mktemp("1.1.0")) as release:
        yield release


@pytest.fixture(scope="session")
def v2_0_0(tmp_path_factory):
    with released("2.0.0", tmp_path_factory.mktemp("2.0.0")) as release:
        yield release


@pytest.fixture(scope="session")
def new():
    return TODAY
