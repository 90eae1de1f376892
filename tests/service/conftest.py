import contextlib

import pytest

from tests.doubles.prime_daemon import PrimeDaemon
from tests.support.bridge import Bridge
from tests.support.service import service


@pytest.fixture(params=["0.8", "0.10"])
def version(request):
    return request.param


@pytest.fixture
def daemon(home, model, version):
    with PrimeDaemon(home.agent_dir, model, version) as running:
        yield running


@pytest.fixture
def session(daemon):
    return daemon.open_session()


@pytest.fixture
def start(home, session):
    """Starts the service with these limits, and gives the session's bridge."""
    with contextlib.ExitStack() as running:

        def start(**limits):
            running.enter_context(service(home, **limits))
            return Bridge(home, session.id)

        yield start


@pytest.fixture
def bridge(start):
    return start()
