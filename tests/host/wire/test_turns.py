"""What a caller gets for its prompt, whatever the model and the developer do meanwhile."""

import json
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from tests.doubles.model import Answer
from tests.doubles.node import DkgNode
from tests.support.agents import tool_call, wait_for
from tests.support.homes import TOKEN

SECRET = "sk-made-up-secret"
ABORTED = "PRIME_AGENT_TURN_ABORTED"


def unmarked(text):
    """The service's prompts start with an invisible character, which the scripted model echoes."""
    return text.replace("\u2063", "")


def answer_to(bridge, text):
    status, body = bridge.send(text)
    assert status == 200, body
    return unmarked(body["text"])


def test_send_answers_in_json_and_ignores_the_nodes_other_fields(bridge, developer, model):
    text, ids = 'Caf\u00e9 "quoted"\nsecond line', {"correlationId": "c1", "sessionId": developer.id}
    model.script(Answer("Na\u00efve \U0001f600"))
    body = json.dumps({"text": f"  {text}\n", **ids, "identity": "owner", "metadata": {}})
    with bridge.request("POST", "/send", body) as response:
        assert (response.status, response.headers["Content-Type"]) == (200, "application/json; charset=utf-8")
        assert json.load(response) == {"text": "Na\u00efve \U0001f600", **ids}
    assert unmarked(model.requests[0].prompt) == text


def test_a_stream_holds_nothing_but_text(bridge, developer, model):
    model.script(Answer("1\n\ndata:", thinking="Private thoughts"))
    with bridge.request("POST", "/stream", json.dumps({"text": "Hello", "correlationId": "c1"})) as response:
        assert response.read().decode().split("\n\n") == [
            ": open",
            r'data: {"type":"delta","text":"1\n\ndata:","correlationId":"c1"}',
            rf'data: {{"type":"final","text":"1\n\ndata:","correlationId":"c1","sessionId":"{developer.id}"}}',
            "",
        ]
    headers = [response.headers[name] for name in ("Content-Type", "Cache-Control", "X-Accel-Buffering", "Connection")]
    assert headers == ["text/event-stream; charset=utf-8", "no-cache", "no", "keep-alive"]


def test_a_stream_delivers_text_while_the_model_is_still_writing(bridge, model):
    answer = Answer("A streamed answer", hold=True)
    model.script(answer)
    frames = bridge.stream("Hello")
    first = next(frames)
    answer.release()
    *deltas, final = [first, *frames]
    assert "".join(delta["text"] for delta in deltas) == final["text"] == "A streamed answer"


def test_prompts_may_follow_each_other_without_a_pause(bridge):
    assert [answer_to(bridge, str(number)) for number in range(10)] == [f"Echo: {number}" for number in range(10)]


def test_a_prompt_is_never_a_command(bridge):
    for text in ("/compact", "/again", "!echo hello"):
        assert answer_to(bridge, text) == f"Echo: {text}"


def test_text_around_a_tool_call_is_kept_apart(bridge, model):
    model.script(Answer("Let me look.", tool=tool_call("echo $((6 * 7))")), Answer("Found it."))
    *deltas, final = bridge.stream("Look")
    assert "".join(delta["text"] for delta in deltas) == final["text"] == "Let me look.\n\nFound it."
    assert "42" in model.requests[1].texts("tool")[-1]


def test_a_huge_prompt_and_a_huge_tool_result_lose_nothing(bridge, model):
    model.script(Answer("Reading.", tool=tool_call("yes | head -c 400000")), Answer("Read."))
    assert answer_to(bridge, "word " * 60_000) == "Reading.\n\nRead."


@pytest.mark.parametrize(
    ("status", "code"), [(500, "PRIME_AGENT_PROVIDER_ERROR"), (401, "PRIME_AGENT_PROVIDER_UNAUTHORIZED")]
)
def test_a_provider_failure_is_named_but_never_quoted(own_chat, model, status, code):
    # In an agent of its own: Prime Agent stops using a key that was rejected.
    model.script(*[Answer(status=status, error=f"No luck with {SECRET}")] * 10)
    error, final = own_chat.bridge.stream("Hello")
    assert (error["type"], error["code"], final["type"], final["text"]) == ("error", code, "final", "")
    assert SECRET not in json.dumps([error, final])
    assert own_chat.bridge.health()[1]["busy"] is False


def test_the_agents_retry_saves_the_turn_and_repeats_no_text(bridge, model):
    model.script(Answer("The first att", error="503 overloaded"), Answer("The second attempt"))
    *deltas, final = bridge.stream("Hello")
    assert {delta["type"] for delta in deltas} == {"delta"}
    assert final["text"] == "The second attempt"


def test_an_abort_is_a_failure_with_the_same_fields_on_both_routes(bridge, developer, model):
    ids = {"correlationId": "c1", "sessionId": developer.id}
    model.script(Answer("Half", hold=True))
    frames = bridge.stream("Hello", **ids)
    assert next(frames)["text"] == "Half"
    developer.interrupt()
    error, final = frames
    failure = {"error": error["error"], "code": ABORTED, "source": "prime-agent-channel", "retryable": False}
    assert error == {"type": "error", **failure, "correlationId": "c1"}
    assert final == {"type": "final", "text": "Half", **ids, "timedOut": False}
    assert answer_to(bridge, "Again") == "Echo: Again"

    model.script(held := Answer(hold=True))
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(bridge.send, "Hello", **ids)
        wait_for(held.reached.is_set, "the turn")
        developer.interrupt()
    assert sent.result() == (503, {**failure, "text": "", **ids, "timedOut": False})


def test_an_abort_during_a_tool_call_is_not_a_success(bridge, developer, model, tmp_path):
    started = tmp_path / "started"
    model.script(Answer("Working.", tool=tool_call(f"touch {started}; sleep 60")))
    frames = bridge.stream("Hello")
    wait_for(started.exists, "the tool to start")
    developer.interrupt()
    *_, error, final = frames
    assert (error["code"], final["text"]) == (ABORTED, "Working.")


def test_a_caller_that_leaves_shows_in_health_and_does_not_stop_the_turn(bridge, model):
    answer = Answer("For nobody", hold=True)
    model.script(answer)
    frames = bridge.stream("Hello")
    next(frames)
    assert bridge.health()[1].items() >= {"busy": True, "turnState": "running", "clientConnected": True}.items()
    frames.close()
    wait_for(lambda: bridge.health()[1]["clientConnected"] is False, "the bridge to notice")
    assert bridge.health()[1]["clientDisconnectedAt"] >= bridge.descriptor["startedAt"]
    answer.release()
    bridge.wait_until_free()
    assert answer_to(bridge, "Again") == "Echo: Again"
    assert model.requests[-1].texts("assistant")[-1] == "For nobody"


def test_of_prompts_that_arrive_together_one_is_admitted(bridge, model):
    model.script(answer := Answer("Done", hold=True))
    with ThreadPoolExecutor() as pool:
        replies = (sent.result() for sent in as_completed([pool.submit(bridge.send, "Hello") for _ in range(3)]))
        assert [(status, body["retryAfter"]) for status, body in (next(replies), next(replies))] == [(429, 5)] * 2
        answer.release()
        assert next(replies)[0] == 200


def test_a_typed_turn_makes_the_bridge_busy(bridge, developer, model):
    model.script(local := Answer("Local", hold=True))
    developer.type("Typed")
    wait_for(local.reached.is_set, "the typed turn")
    assert (bridge.health()[1]["busy"], bridge.send("Hello")[0]) == (True, 429)
    local.release()
    bridge.wait_until_free()
    assert answer_to(bridge, "Hello") == "Echo: Hello"
    assert [unmarked(request.prompt) for request in model.requests] == ["Typed", "Hello"]


def test_a_typed_follow_up_with_the_same_text_stays_out_of_the_reply(bridge, developer, model):
    ours, local = Answer("Ours", hold=True), Answer("Local")
    model.script(ours, local)
    frames = bridge.stream("Hello")
    wait_for(ours.reached.is_set, "our turn")
    developer.type("Hello")
    ours.release()
    assert [(frame["type"], frame["text"]) for frame in frames] == [("delta", "Ours"), ("final", "Ours")]
    wait_for(local.reached.is_set, "the typed turn")


def test_a_steer_ends_the_turn_and_stays_out_of_the_reply(bridge, developer, model):
    ours, local = Answer("Ours", tool=tool_call("true"), hold=True), Answer("Local")
    model.script(ours, local)
    frames = bridge.stream("Hello")
    wait_for(ours.reached.is_set, "our turn")
    developer.type("Do this instead", "steer")
    ours.release()
    delta, error, final = frames
    assert (delta["text"], error["code"], final["text"]) == ("Ours", ABORTED, "Ours")
    wait_for(local.reached.is_set, "the typed turn")


def test_chat_goes_from_the_node_to_the_session_and_back(own_chat, model):
    home = own_chat.home
    model.script(Answer("Hello to you"))
    with DkgNode(home.dkg_home, home.agent_dir, token=TOKEN) as node:
        node.call("POST", "/api/local-agent-integrations/connect", {"id": "prime-agent"})
        status, body = node.call("POST", "/api/prime-agent-channel/send", {"text": "Hello", "correlationId": "c1"})
    assert (status, body["text"]) == (200, "Hello to you")
    assert body["sessionId"] == f"prime-agent:dkg-ui:{own_chat.developer.id}"
