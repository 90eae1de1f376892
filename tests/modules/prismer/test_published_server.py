"""Both modules against prismer-adapter-hermes 0.2.0, which listens but cannot dispatch on today's Hermes."""

import json
import socket
import subprocess

import pytest

from tests.doubles.model import Model
from tests.doubles.node.server import exchange
from tests.support.agents import wait_for
from tests.support.homes import ROOT
from tests.support.modules import run_module

pytestmark = pytest.mark.slow

SERVE = ROOT / ".build" / "hermes" / "bin" / "prismer-hermes-serve"


@pytest.fixture
def url(home):
    with Model() as model, socket.socket() as reservation:
        # Bound but not listening: no other program is given the port, and the server may still listen on it.
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        port = reservation.getsockname()[1]
        environment = home.environ(OPENAI_API_KEY="made-up", OPENAI_API_BASE_URL=model.url, AGENT_DEFAULT_MODEL="m")
        with subprocess.Popen([SERVE, "--port", str(port)], env=environment, cwd=home.path) as server:
            yield f"http://127.0.0.1:{port}"
            server.kill()


def test_it_is_listening_and_its_dispatch_error_is_passed_on_faithfully(home, url):
    wait_for(lambda: run_module("prismer_health", home, url=url)["healthy"], "the server")
    assert "listening" in run_module("prismer_health", home, url=url, timeout=60)["msg"]

    result = run_module(
        "prismer_dispatch", home, url=url, task_id="t", capability="code", prompt="ping", step_idx=2, timeout=120
    )

    task = {"taskId": "t", "capability": "code", "prompt": "ping", "stepIdx": 2}
    with exchange(url, "POST", "/dispatch", task) as response:
        direct = json.load(response)
    assert result.failed
    assert (result["error"], result["metadata"]) == (direct["error"], direct["metadata"])
    assert result["error"].startswith("hermes_agent_error:TypeError:")
    assert "persist_session" in result["msg"]
