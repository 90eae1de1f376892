import pytest

from tests.modules.node.machine import Machine


@pytest.fixture
def machine(home, tmp_path):
    with Machine(home, tmp_path / "stand-in") as ready:
        yield ready
