import pytest

from tests.doubles.node.wire import Reply
from tests.doubles.scripted_server import ScriptedServer


@pytest.fixture
def server():
    with ScriptedServer(Reply(200, {"ok": True, "output": "pong"})) as running:
        yield running
