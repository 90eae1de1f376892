"""What both modules do with `url`."""

import pytest

from tests.doubles.node.wire import Reply
from tests.doubles.scripted_server import ScriptedServer
from tests.support.homes import TOKEN, write
from tests.support.modules import refusal, run_module

pytestmark = pytest.mark.parametrize(
    ("module", "task"), [("prismer_health", {}), ("prismer_dispatch", {"task_id": "t", "prompt": "ping"})]
)


@pytest.mark.parametrize(
    "shape",
    [
        "http://localhost:{port}",
        "http://127.1:{port}",
        "https://127.0.0.1:{port}",
        "http://dev:hunter2@127.0.0.1:{port}",
        "http://127.0.0.1:{port}/dispatch",
        "http://127.0.0.1:{port}//",
        "http://127.0.0.1:{port}?",
        "http://127.0.0.1:{port}/?key=hunter2",
        "http://127.0.0.1:{port}#top",
        "http://127.0.0.1:{port}\n",
        "http://127.0.0.1:{wrapped}",
        "127.0.0.1:{port}",
        "",
    ],
)
def test_any_other_address_is_refused_before_connecting(home, server, module, task, shape):
    message = refusal(module, home, url=shape.format(port=server.port, wrapped=server.port + 65536), **task)
    assert "http://127.0.0.1 with an explicit port" in message
    assert "hunter2" not in message
    assert server.requests == []


def test_a_final_slash_is_accepted(home, server, module, task):
    run_module(module, home, url=f"{server.url}/", **task).succeeded()
    assert server.requests[0].path in ("/health", "/dispatch")


def test_no_secret_is_sent_no_proxy_used_and_no_redirect_followed(home, server, module, task):
    write(home.dkg_home / "auth.token", TOKEN)
    with ScriptedServer(Reply(200, {"ok": True})) as other:
        server.reply = Reply(307, headers={"Location": other.url})
        environment = {"http_proxy": other.url, "HTTP_PROXY": other.url, "DKG_API_TOKEN": TOKEN}
        result = run_module(module, home, url=server.url, environment=environment, **task)
    assert result.get("reason", result.get("error")) in ("loopback_307", "mode_b_307")
    assert other.requests == []
    [request] = server.requests
    assert set(request.headers) <= {"host", "accept-encoding", "content-type", "content-length"}
    assert TOKEN.encode() not in request.raw


def test_a_timeout_of_nothing_is_refused(home, server, module, task):
    assert "timeout must be more than 0" in refusal(module, home, url=server.url, timeout=0, **task)


def test_another_account_than_the_one_named_is_refused(home, server, module, task):
    assert "not as nobody" in refusal(module, home, url=server.url, user="nobody", **task)
    assert server.requests == []
