import pytest

from tests.support.teams import TeamFleet


@pytest.fixture
def fleet(tmp_path):
    with TeamFleet(tmp_path) as hosts:
        yield hosts
