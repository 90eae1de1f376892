import pytest

from plugins.module_utils._shared.paths import AccountPaths


@pytest.fixture
def account(home):
    return AccountPaths(home.path)
