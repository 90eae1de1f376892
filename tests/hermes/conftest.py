import socket

import pytest

from tests.doubles.model import Model
from tests.hermes.real import Hermes
from tests.hermes.support import Profile


@pytest.fixture
def profile(home):
    return Profile.of(home)


@pytest.fixture(scope="session")
def closed_url():
    """A port that refuses connections and stays ours: no test may probe Hermes' default one."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def model():
    with Model() as model:
        yield model


@pytest.fixture
def hermes(home, profile, model, closed_url):
    return Hermes(home, profile, model, closed_url)
