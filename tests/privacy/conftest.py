import pytest

from tests.coding_agents.support import settle
from tests.doubles.desktop import Desktop
from tests.hermes.conftest import closed_url, hermes, profile  # noqa: F401
from tests.release.conftest import v1_1_0  # noqa: F401


@pytest.fixture
def desktop(home):
    desktop = Desktop(home)
    yield desktop
    desktop.hangs.unlink(missing_ok=True)
    settle(home)
