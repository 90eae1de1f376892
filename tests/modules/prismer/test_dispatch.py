import datetime
import itertools

import pytest

from tests.doubles.node.wire import Reply
from tests.support.modules import refusal, run_module

TASK = {"task_id": "t-1", "prompt": "ping"}


def dispatch(home, server, **arguments):
    return run_module("prismer_dispatch", home, url=server.url, **{**TASK, **arguments})


def error_of(home, server, reply, **arguments):
    server.reply = reply
    result = dispatch(home, server, **arguments)
    assert result.failed
    assert result["changed"]
    assert result["msg"].startswith(result["error"])
    assert len(server.requests) == 1
    return result["error"]


def test_the_task_goes_out_and_the_result_comes_back_unchanged(home, server):
    prompt = 'Say "{{ 7*7 }}" \N{GRINNING FACE}\r\n\\'
    answer = {"output": prompt, "artifacts": [{"path": "a.md", "bytes": 3}], "metadata": {"ticket": "OPS-12"}}
    server.reply = Reply(200, {"ok": True, **answer})
    metadata = {"ticket": "OPS-12", "due": datetime.date(2027, 1, 4), "tries": [0, None]}

    result = dispatch(
        home, server, prompt=prompt, capability="code", step_idx=0, deadline_at=1798228800000, metadata=metadata
    ).succeeded()

    assert {name: result[name] for name in (*answer, "changed")} == {**answer, "changed": True}
    [request] = server.requests
    assert (request.method, request.path, request.headers["content-type"]) == ("POST", "/dispatch", "application/json")
    assert request.body == {
        "taskId": "t-1",
        "capability": "code",
        "prompt": prompt,
        "stepIdx": 0,
        "deadlineAt": 1798228800000,
        "metadata": {**metadata, "due": "2027-01-04"},
    }


def test_what_is_not_given_is_not_sent_and_what_is_not_answered_is_empty(home, server):
    server.reply = Reply(200, {"ok": True, "metadata": None})
    result = dispatch(home, server).succeeded()
    assert server.requests[0].body == {"taskId": "t-1", "capability": "llm", "prompt": "ping"}
    assert (result["output"], result["artifacts"], result["metadata"]) == ("", [], {})


def test_check_mode_sends_nothing(home, server):
    result = dispatch(home, server, check=True).succeeded()
    assert ("skipped" in result, result["changed"], server.requests) == (False, False, [])


def test_the_servers_failure_is_passed_on_whole(home, server):
    error = "hermes_agent_error:" + "long " * 100
    server.reply = Reply(200, {"ok": False, "error": error, "metadata": {"partial_output": "Half"}})
    result = dispatch(home, server)
    assert (result.failed, result["error"], result["metadata"]) == (True, error, {"partial_output": "Half"})


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply(503), "mode_b_503"),
        (Reply(429, b"busy \xff"), "mode_b_429:busy \N{REPLACEMENT CHARACTER}"),
        (Reply(400, "\xe9".encode() * 200), "mode_b_400:" + "\xe9" * 200),
        (Reply(500, "\xe9".encode() * 201), "mode_b_500:" + "\xe9" * 200 + "\N{HORIZONTAL ELLIPSIS}"),
        (Reply(200, b"<html>"), "mode_b_invalid_response:Expecting value: line 1 column 1 (char 0)"),
        (Reply(200, b"null"), "mode_b_invalid_response:body not an object"),
        (Reply(200, [{"ok": True}]), "mode_b_invalid_response:body not an object"),
        (Reply(200, {"output": "pong"}), "mode_b_invalid_response:ok is neither true nor false"),
        (Reply(200, {"ok": "false"}), "mode_b_invalid_response:ok is neither true nor false"),
        (Reply(200, {"ok": False}), "mode_b_invalid_response:ok is false, with no error"),
        (Reply(200, {"ok": True, "artifacts": "a.md"}), "mode_b_invalid_response:artifacts has the wrong type"),
        (Reply(200, itertools.repeat(b" " * 65536)), "mode_b_invalid_response:body larger than 8 MiB"),
        (Reply(200, iter([b'{"ok": true}']), {"Content-Length": "99"}), "mode_b_network:the reply was cut short"),
        (None, "mode_b_network:the connection was closed"),
    ],
    ids=lambda value: value[:60] if isinstance(value, str) else "",
)
def test_a_bad_reply_fails_with_the_contracts_error_and_no_retry(home, server, reply, error):
    assert error_of(home, server, reply) == error


@pytest.mark.parametrize("depth", [600, 100_000])
def test_a_reply_nested_too_deep(home, server, depth):
    body = b'{"ok": true, "artifacts": ' + b"[" * depth + b"]" * depth + b"}"
    assert error_of(home, server, Reply(200, body)).startswith("mode_b_invalid_response:")


def test_half_an_emoji_does_not_lose_the_answer(home, server):
    server.reply = Reply(200, {"ok": True, "output": "cut \ud83d"})
    assert dispatch(home, server).succeeded()["output"] == "cut ?"


def test_the_timeout_covers_a_body_that_drips(home, server):
    assert error_of(home, server, Reply(200, server.drip()), timeout=1) == "mode_b_network:timeout"


def test_a_closed_port_changes_nothing(home, server):
    server.stop()
    result = dispatch(home, server)
    assert (result.failed, result["changed"], result["error"]) == (True, False, "mode_b_network:refused")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"task_id": " "}, "task_id must not be blank"),
        ({"prompt": "\n"}, "prompt must be a string"),
        ({"prompt": {"text": "ping"}}, "prompt must be a string"),
        ({"prompt": "x" * 1_000_000}, "limit of 1,000,000 bytes"),
        ({"metadata": ["a"]}, "metadata must be a dictionary"),
        ({"metadata": {"cost": float("nan")}}, "JSON cannot carry"),
        ({"deadline_at": "tomorrow"}, "deadline_at"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_sent(home, server, arguments, cause):
    assert cause in refusal("prismer_dispatch", home, url=server.url, **{**TASK, **arguments})
    assert server.requests == []
