"""Whom a bridge answers, and what it refuses."""

import contextlib
import json
import socket

import pytest
from jsonschema import validate

from tests.support.homes import ROOT, TOKEN, read_json, write

PROMPT = {"text": "Hello", "correlationId": "c1"}


def status_with(bridge, **headers):
    return bridge.call("GET", "/health", None, {name.replace("_", "-"): value for name, value in headers.items()})[0]


def test_the_descriptor_leads_to_the_session(bridge, developer):
    validate(bridge.descriptor, read_json(ROOT / "schemas/prime-session.schema.json"))
    expected = {"ok": True, "sessionId": developer.id, "pid": bridge.descriptor["pid"], "busy": False}
    assert bridge.call("GET", "/health?from=node") == (200, expected)


@pytest.fixture
def config(chat):
    original = chat.home.config.read_bytes()
    yield chat.home.config
    chat.home.config.write_bytes(original)


def test_both_tokens_are_read_again_for_each_request(bridge, config, tmp_path):
    def statuses(*tokens):
        return [status_with(bridge, x_dkg_bridge_token=token) for token in tokens]

    assert statuses(TOKEN, "", f"{TOKEN}x", TOKEN[:-1], "caf\xe9") == [200, 401, 401, 401, 401]

    node = {"dkg_home": str(tmp_path)}
    auth_token = write(tmp_path / "auth.token", "\ufeff# comment\r\n\r\n  first \r\nsecond\r\n")
    write(config, "\ufeff" + json.dumps({"bridge_token": " rotated\n", **node}))
    assert statuses("first", "rotated", "second", "# comment", TOKEN) == [200, 200, 401, 401, 401]

    write(config, {"bridge_token": None, **node})
    assert statuses("first", "null", "None") == [200, 401, 401]

    auth_token.unlink()
    for content in (node, {"bridge_token": " ", **node}, {"bridge_token": 7, **node}, "null", "{"):
        write(config, content)
        assert statuses("first", "") == [503, 503]


def test_a_browser_is_refused_even_with_the_token(bridge):
    for origin in ("https://example.com", bridge.descriptor["bridgeUrl"], "null", ""):
        assert status_with(bridge, Origin=origin) == 403
    for name in ("example.com", "127.0.0.1.example.com:80", "localhost.example.com", "127.0.0.256", "0.0.0.0"):
        assert status_with(bridge, Host=name) == 403, name
    for name in ("localhost", "LOCALHOST:80", "[::1]:80", "127.8.9.10:80"):
        assert status_with(bridge, Host=name) == 200, name


def test_the_token_is_checked_before_the_route(bridge):
    assert bridge.call("GET", "/other", None, {"x-dkg-bridge-token": "wrong"})[0] == 401
    for route in (("GET", "/send"), ("POST", "/health"), ("PUT", "/stream"), ("DELETE", "//")):
        assert bridge.call(*route)[0] == 404


def test_a_bad_body_gets_a_4xx_and_leaves_the_session_free(bridge, model):
    cases = [
        *((body, 400) for body in ("", "{", "null", "[]", "[" * 500_000, " " * 1_000_000)),
        (b'{"text": "caf\xe9", "correlationId": "c1"}', 400),
        (json.dumps(PROMPT).encode("utf-16"), 400),
        *((json.dumps(PROMPT | fields), 400) for fields in ({"text": " \n"}, {"text": 7}, {"correlationId": ""})),
        (json.dumps({"text": "Hello"}), 400),
        (json.dumps(PROMPT | {"sessionId": "another"}), 409),
        (" " * 1_000_001, 413),
    ]
    for body, expected in cases:
        for path in ("/send", "/stream"):
            status, answer = bridge.call("POST", path, body)
            assert (status, list(answer)) == (expected, ["error"])
    assert (bridge.health()[1]["busy"], model.requests) == (False, [])


@pytest.mark.parametrize(
    ("header", "start"),
    [(("Content-Length", "2000000"), b""), (("Transfer-Encoding", "chunked"), b"f4241\r\n" + b" " * 1_000_001)],
    ids=["declared", "chunked"],
)
def test_an_oversized_body_is_refused_before_it_ends(bridge, header, start):
    with contextlib.closing(bridge.connect()) as connection:
        connection.putrequest("POST", "/send")
        connection.putheader("x-dkg-bridge-token", TOKEN)
        connection.putheader(*header)
        connection.endheaders(start)
        assert connection.getresponse().status == 413


def test_one_connection_serves_many_requests_and_a_body_may_come_in_chunks(bridge):
    body = json.dumps(PROMPT).encode()
    with contextlib.closing(bridge.connect()) as connection:
        connection.connect()
        connection.auto_open = False
        for path in ("/send", "/stream", "/send"):
            connection.request("POST", path, iter([body[:9], body[9:]]), {"x-dkg-bridge-token": TOKEN})
            assert b'"text":"Echo: ' in connection.getresponse().read()


def test_broken_http_harms_nothing(bridge, caplog):
    head = f"POST /send HTTP/1.1\r\nHost: localhost\r\nx-dkg-bridge-token: {TOKEN}\r\n"
    for sent in (
        "\x00\xff not HTTP\r\n\r\n",
        "GET /health HTTP/1.0\r\n\r\n",
        f'{head}Content-Length: 100\r\n\r\n{{"text":',
        f"{head}Content-Length: -1\r\n\r\n",
        f"{head}Transfer-Encoding: chunked\r\n\r\nzz\r\n",
        f"{head}Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n",
        f"{head}X: {'x' * 70_000}\r\n\r\n",
    ):
        with contextlib.closing(bridge.connect()) as connection, contextlib.suppress(ConnectionError):
            connection.send(sent.encode())
            with contextlib.suppress(OSError):  # the bridge may have hung up already
                connection.sock.shutdown(socket.SHUT_WR)
            assert b" 200 " not in connection.sock.recv(100)
    assert (bridge.health()[1]["busy"], caplog.records) == (False, [])
