import pytest

from tests.support.coding_adapters import Adapter


@pytest.fixture(params=["claude", "codex"])
def adapter(request, home):
    return Adapter(request.param, home)


@pytest.fixture
def claude(home):
    return Adapter("claude", home)


@pytest.fixture
def codex(home):
    return Adapter("codex", home)
