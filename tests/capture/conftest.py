import pytest

from tests.capture.support import Past


@pytest.fixture
def past(home):
    return Past(home)
