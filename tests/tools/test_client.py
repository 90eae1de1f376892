"""Finding the node, and what its answers mean."""

import socket
import time

import pytest
from dkg_fleet.shared import client, rdf
from dkg_fleet.shared.errors import DkgError, NodeUnavailableError, OutcomeUnknownError
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.doubles.node import DkgNode
from tests.support.homes import write
from tests.support.tools import TRIPLE

PUBLISH = "/api/knowledge-assets/services/vm/publish"


@pytest.fixture
def stranger(tmp_path):
    """Another user's node."""
    with DkgNode(tmp_path / "stranger", tmp_path / "stranger-agent") as stranger:
        yield stranger


@pytest.fixture
def publish(dkg, node, team):
    dkg.configure(allow_direct_publish=True, allow_sharing=True)
    dkg.knowledge_asset_create(team, "services", [TRIPLE], also_share_swm=True)
    node.requests.clear()
    return lambda: dkg.knowledge_asset_publish(team, "services")


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(client, "time", type("Clock", (), {"sleep": waits.append, "monotonic": time.monotonic}))
    return waits


def test_no_token_goes_to_a_guessed_port(dkg, home, node, stranger):
    dkg.configure(daemon_url=stranger.url)
    write(home.state_file, {"daemonUrl": stranger.url, "daemonUrlGuessed": True})
    assert dkg.find_agents()["agents"]
    node.stop()
    with pytest.raises(NodeUnavailableError, match=r"no api\.port"):
        dkg.find_agents()
    assert stranger.requests == []


@pytest.mark.parametrize(
    ("url", "state", "trusted"),
    [
        ("http://127.0.0.1:9200", "", False),
        ("http://127.0.0.1:9200", {"daemonUrl": "http://127.0.0.1:9201", "daemonUrlGuessed": False}, False),
        ("http://127.0.0.1:9200", {"daemonUrl": "http://127.0.0.1:9200", "daemonUrlGuessed": False}, True),
        ("http://127.0.0.1:9201", {"daemonUrl": "http://127.0.0.1:9200", "daemonUrlGuessed": True}, True),
    ],
)
def test_the_state_file_speaks_only_for_the_address_that_it_names(dkg, home, node, url, state, trusted):
    write(home.state_file, state)
    assert dkg.configure(daemon_url=url).settings.access.url == (url if trusted else node.url)


def test_neither_a_proxy_nor_a_redirect_sees_the_token(dkg, node, stranger, monkeypatch):
    monkeypatch.setenv("http_proxy", stranger.url)
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    node.inject("/api/agents", 307, headers={"Location": f"{stranger.url}/api/agents"})
    with pytest.raises(DkgError, match="307"):
        dkg.find_agents()
    assert stranger.requests == []


def test_a_rotated_token_is_picked_up(dkg, home, node):
    dkg.configure(bridge_token=node.token)
    write(home.dkg_home / "auth.token", "# rotated\r\n\r\nanother-made-up-token-0123\r\nsecond\r\n")
    assert dkg.find_agents()["agents"]


def test_a_rejected_token_is_not_quoted(dkg, home):
    dkg.configure(bridge_token="a-wrong-made-up-token\nof two lines", dkg_home=str(home.path / "elsewhere"))
    with pytest.raises(DkgError, match="prime_adapter_bridge_token") as refused:
        dkg.find_agents()
    assert "made-up" not in str(refused.value)


def sync_or_raise(dkg):
    dkg.memory("add", "A fact")
    for failure in dkg.sync():
        raise failure


@pytest.mark.parametrize(
    ("route", "answer"),
    [
        ("/api/query", {"peerId": "x"}),
        ("/api/query", {"result": None}),
        ("/api/query", {"result": []}),
        ("/api/agent/identity", {"peerId": "x"}),
        ("/api/context-graph/list", {"peerId": "x"}),
    ],
)
def test_an_answer_without_its_content_is_explained(dkg, node, route, answer):
    node.inject(route, 200, answer)
    call = dkg.list_context_graphs if route.endswith("list") else lambda: sync_or_raise(dkg)
    with pytest.raises(DkgError, match="is this a DKG node"):
        call()


@pytest.mark.parametrize("url", ["127.0.0.1", "http://127.0.0.1:port", "http://[", "http://a b"])
def test_an_address_that_was_mistyped_by_hand_is_explained(dkg, monkeypatch, url):
    monkeypatch.delattr(socket, "create_connection")
    with pytest.raises(DkgError, match="prime_adapter_daemon_url"):
        dkg.configure(daemon_url=url).status()


@pytest.mark.parametrize("content", ["", "[1]", "{"])
def test_a_broken_config_says_what_to_run(dkg, home, content):
    write(home.config, content)
    with pytest.raises(DkgError, match=r"dkg\.fleet\.prime_adapter"):
        dkg.status()


def test_a_2xx_can_be_a_failure(dkg, node, team):
    dkg.configure(allow_sharing=True, allow_messaging=True)
    with pytest.raises(DkgError, match="Chain not configured"):
        dkg.wallet_balances()
    node.inject("/api/knowledge-assets", 207, {"created": True, "errors": [{"phase": "swm-share", "error": "No"}]})
    with pytest.raises(DkgError, match=r"only a part.*swm-share"):
        dkg.knowledge_asset_create(team, "services", [TRIPLE], also_share_swm=True)
    node.inject("/api/chat", 200, {"delivered": False})
    with pytest.raises(DkgError, match="delivered"):
        dkg.send_message("a-peer", "Hello")
    node.inject("/api/status", 200, b"<html>")
    with pytest.raises(DkgError, match="is this a DKG node"):
        dkg.status()


def test_a_short_retry_after_is_waited_for(dkg, node, waits):
    node.inject("/api/agents", 503, headers={"Retry-After": "1"}, times=2)
    assert dkg.find_agents()["agents"]
    assert waits == [1, 1]


@pytest.mark.parametrize(("status", "seconds", "requests"), [(429, 60, 1), (503, 1, 3)])
def test_a_node_that_stays_busy_is_left_alone(dkg, node, waits, status, seconds, requests):
    node.inject("/api/agents", status, headers={"Retry-After": str(seconds)})
    with pytest.raises(NodeUnavailableError, match=f"again in {seconds} s"):
        dkg.find_agents()
    assert (len(node.requests), len(waits)) == (requests, requests - 1)


@pytest.mark.parametrize("fault", [{"delay": 60}, {"drop": True}, {"status": 502}, {"status": 504}])
def test_an_unconfirmed_publish_is_never_sent_again(node, publish, monkeypatch, fault):
    if "delay" in fault:
        monkeypatch.setattr(client, "SLOW_CALL_SECONDS", 1)
    node.inject(PUBLISH, handled=True, **fault)
    with pytest.raises(OutcomeUnknownError, match="history"):
        publish()
    assert [request.path for request in node.requests] == [PUBLISH]


def test_a_publish_that_was_minted_says_so(node, publish):
    node.inject(PUBLISH, 207, {"kaId": "1", "contextGraphError": "Not linked"})
    with pytest.raises(DkgError, match="WAS published"):
        publish()


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(st.text(st.sampled_from("\"\\\n\r\t\0 .<>{}#@^'nu\u00e9\u2028\U0001f600")))
def test_any_text_comes_back_as_one_literal(dkg, team, text):
    text = f"a{text}"
    dkg.knowledge_asset_write(team, "text", [{**TRIPLE, "object": text}])
    assert [rdf.text_of(quad["object"]) for quad in dkg.knowledge_asset_query(team, "text")["quads"]] == [text]
    dkg.knowledge_asset_discard(team, "text")


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("<urn:a:b>", "urn:a:b"),
        ("https://example.org/a", "https://example.org/a"),
        ('"Haus"@de', '"Haus"@de'),
        ("note: see", '"note: see"'),
        ("https://example.org is down", '"https://example.org is down"'),
        ('"a" . <urn:x:y> <urn:x:y> "b"', r'"\"a\" . <urn:x:y> <urn:x:y> \"b\""'),
    ],
)
def test_an_object_is_a_term_only_if_all_of_it_is(dkg, team, given, stored):
    dkg.knowledge_asset_write(team, "text", [{**TRIPLE, "object": given}])
    assert [quad["object"] for quad in dkg.knowledge_asset_query(team, "text")["quads"]] == [stored]


@pytest.mark.parametrize("part", ["subject", "predicate"])
def test_an_iri_cannot_carry_more_syntax(dkg, node, part):
    with pytest.raises(DkgError, match="not an absolute IRI"):
        dkg.knowledge_asset_write("team", "text", [{**TRIPLE, part: "urn:a:b> <urn:c:d"}])
    assert node.requests == []


def test_sizes_are_counted_as_the_node_counts_them(dkg, node, team):
    fits = "\U0001f600" * 9999 + "abcd"
    dkg.knowledge_asset_write(team, "text", [{**TRIPLE, "object": fits}])
    node.requests.clear()
    with pytest.raises(DkgError, match="60001 bytes"):
        dkg.knowledge_asset_write(team, "text", [{**TRIPLE, "object": fits + "e"}])
    with pytest.raises(DkgError, match="in parts"):
        dkg.knowledge_asset_write(team, "text", [{**TRIPLE, "object": "a" * 59_000}] * 180)
    assert node.requests == []
