import pytest

from tests.doubles.node.wire import Reply
from tests.support.modules import run_module


def probe(home, server, **arguments):
    result = run_module("prismer_health", home, url=server.url, **{"timeout": 30, **arguments}).succeeded()
    assert not result["changed"]
    return result["healthy"], result["reason"]


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize("status", [200, 204])
def test_any_success_is_healthy(home, server, status, check):
    server.reply = Reply(status)
    assert probe(home, server, check=check) == (True, None)
    assert [(request.method, request.path) for request in server.requests] == [("GET", "/health")]


def test_the_body_is_not_read(home, server):
    server.reply = Reply(200, server.drip())
    assert probe(home, server) == (True, None)


@pytest.mark.parametrize("status", [404, 503])
def test_another_status_is_a_result(home, server, status):
    server.reply = Reply(status)
    assert probe(home, server) == (False, f"loopback_{status}")


def test_a_closed_port(home, server):
    server.stop()
    assert probe(home, server) == (False, "not_found:refused")


def test_a_silent_server(home, server):
    server.reply = server.hang
    assert probe(home, server, timeout=0.2) == (False, "not_found:timeout")


def test_a_server_that_hangs_up(home, server):
    server.reply = None
    assert probe(home, server) == (False, "not_found:the connection was closed")
