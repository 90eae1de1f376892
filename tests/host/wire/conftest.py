"""One suite for both bridges: the extension in a real agent, and the service on the daemon's double.

With PRIME_AGENT_BIN the service also runs on that agent, in a terminal and with no extensions.
"""

import contextlib
from types import SimpleNamespace

import pytest

from tests.doubles.prime_daemon import PrimeDaemon
from tests.support.agents import PRIME_AGENT_BIN, Agent
from tests.support.bridge import Bridge
from tests.support.homes import Home, write
from tests.support.service import service
from tests.support.terminal import terminal

HOSTS = [
    pytest.param("extension", marks=pytest.mark.slow),
    "service-0.8",
    "service-0.10",
    *([pytest.param("service-real", marks=pytest.mark.slow)] if PRIME_AGENT_BIN else []),
]


def _developer_at(agent):
    return SimpleNamespace(id=agent.session_id, type=agent.prompt, interrupt=lambda: agent.call("abort"))


@contextlib.contextmanager
def _served(host, home, model):
    if host == "service-real":
        write(home.settings, {"retry": {"baseDelayMs": 10, "maxRetries": 1, "provider": {"maxRetries": 0}}})
        with service(home, tick=0.2), terminal(home, model.url, "--no-extensions") as session:
            yield session
    else:
        with PrimeDaemon(home.agent_dir, model, host.removeprefix("service-")) as daemon:
            session = daemon.open_session()
            with service(home):
                yield session


def _chat(home, developer):
    return SimpleNamespace(home=home, developer=developer, bridge=Bridge(home, developer.id))


@pytest.fixture(params=HOSTS)
def host(request):
    return request.param


@pytest.fixture(scope="session")
def shared_terminal(tmp_path_factory, shared_model):
    home = Home(tmp_path_factory.mktemp("home"))
    with _served("service-real", home, shared_model) as session:
        yield _chat(home, session)


@pytest.fixture
def own_chat(request, host, home, model):
    """In an agent that no other test uses."""
    if host == "extension":
        with Agent(request.getfixturevalue("provisioned"), model.url) as agent:
            yield _chat(home, _developer_at(agent))
    else:
        with _served(host, home, model) as session:
            yield _chat(home, session)


@pytest.fixture
def chat(request, host, model):
    if host == "extension":
        agent = request.getfixturevalue("agent")
        return _chat(agent.home, _developer_at(agent))
    chat = request.getfixturevalue("shared_terminal" if host == "service-real" else "own_chat")
    chat.bridge.wait_until_free()
    return chat


@pytest.fixture
def bridge(chat):
    return chat.bridge


@pytest.fixture
def developer(chat):
    return chat.developer
