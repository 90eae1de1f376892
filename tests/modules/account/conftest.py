import pytest

from plugins.module_utils._runtime.account_paths import AccountPaths


@pytest.fixture
def account(home):
    return AccountPaths(home.path)
