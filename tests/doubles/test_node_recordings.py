"""The node's double answers as a real node did."""

import json
import re

import pytest

from tests.doubles.node import DkgNode
from tests.doubles.node.server import exchange
from tests.support.homes import FIXTURES, read_json

RECORDED = sorted(
    (call for path in (FIXTURES / "dkg-daemon").glob("*.json") for call in read_json(path)), key=lambda c: c["seq"]
)
# The request kept for call 101 shows metadata, but the call's name and the real answer say that it had none.
next(call for call in RECORDED if call["seq"] == 101)["request"]["body"].pop("metadata")
# From call 232 on, erasure.json: another node. Its last calls are about other homes, which the double does not have.
FIRST_OF_ERASURE, ERASURE_ADDRESS = 232, "0xf4e9E3cb1Bc12E224D2667Ce09Fa30530146529b"
FIRST_OF_TEAM = 115  # team.json is replayed in test_team_recordings.py
RECORDED = [call for call in RECORDED if call["seq"] < FIRST_OF_TEAM or FIRST_OF_ERASURE <= call["seq"] < 268]
# Call 254 gave its texts still escaped, and call 68 did not. The double follows 68.
for message in next(call for call in RECORDED if call["seq"] == 254)["response"]["body"]["messages"]:
    message["text"] = json.loads(f'"{message["text"]}"', strict=False)
NOT_DOUBLED = re.compile(r"/api/(info|memory/search|hermes-channel/health|memory/sessions\?)|extraction-")
# Later releases: the knowledge-asset routes exist (13), creating answers 201 (32, 39, 43), a syntax error 400 (86).
LATER_STATUS = {13: 400, 32: 201, 39: 201, 43: 201, 86: 400}
# A second discard is refused (247), and a write opens a discarded draft again (251).
LATER_STATUS |= {236: 201, 247: 409, 248: 201}
LATER_STATE = {251: "created"}
# Free text that the double words in its own way.
OWN_WORDING = {13, 36, 37, 38, 83, 85, 86, 247}
# The double compares only the type of these: they vary between runs or versions, or need a real converter.
VARYING = {"version", "uptimeMs", "execute", "serverTotal", "lastSeen", "jobId", "hint", "description"}
VARYING |= {"fileHash", "tripleCount"}
# Keys that only one side has.
ADDED_LATER = {"networkConfig", "alreadyExists", "name", "status", "swmShared", "sealed", "publishReady"}
LEFT_OUT = {"shareOperationId", "rootEntities"}
RANDOM = re.compile(
    r"\d{4}-\d\d-\d\dT[\d:.]+Z|(?<=msg:)\w{8}|(?<=tool:)\w{8}|(?<=transition:)\w{8}|(?<=hermes-)\w{8}-[\w-]{27}"
)
RENAMED = {"write": "wm/write", "promote": "swm/share", "import-file": "wm/import-file", "discard": "wm/discard"}


def as_sent_today(request):
    """Move a call from `/api/assertion/*` to the route that replaced it."""
    method, path, body = request["method"], request["path"], request.get("body")
    if path == "/api/assertion/create":
        return method, "/api/knowledge-assets", body
    if legacy := re.fullmatch(r"/api/assertion/([^/]+)/([a-z-]+)(.*)", path):
        base, action = f"/api/knowledge-assets/{legacy[1]}", legacy[2]
        if action == "query":
            return "GET", f"{base}/wm/quads?contextGraphId={body['contextGraphId']}", None
        path = base + legacy[3] if action == "history" else f"{base}/{RENAMED[action]}"
    if "bodyNote" in request:
        body = {"sessionId": "s", "userMessage": "x" * 270_000}
    return method, path, request["bodyText"].encode() if "bodyText" in request else body


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """Replay every call in order, since later ones depend on earlier ones."""
    first, erasure = (
        [call for call in RECORDED if (call["seq"] >= FIRST_OF_ERASURE) == is_it] for is_it in (False, True)
    )
    return replay(first, tmp_path_factory.mktemp("node")) | replay(erasure, tmp_path_factory.mktemp("node"))


def store_unrecorded_turn(node):
    """The recording shows its triples, but not the two calls that stored it."""
    turn = {"sessionId": "drop", "turnId": "drop-2", "userMessage": "ERASEWORD pend"}
    for state, reply in (("pending", "Noted: ERASEWORD pend"), ("stored", "Noted: ERASEWORD trans")):
        node.call(
            "POST", "/api/hermes-channel/persist-turn", turn | {"persistenceState": state, "assistantReply": reply}
        )


def replay(calls, folder):
    answers, etag = {}, ""
    with DkgNode(folder / "dkg", folder / "agent") as node:
        node.is_rc_10 = True
        if calls[0]["seq"] == FIRST_OF_ERASURE:
            node.agent_address = ERASURE_ADDRESS
            store_unrecorded_turn(node)
        for call in calls:
            if NOT_DOUBLED.search(call["request"]["path"]):
                continue
            headers = {name: value.replace("<TOKEN>", node.token) for name, value in call["request"]["headers"].items()}
            headers |= {"If-None-Match": etag} if "If-None-Match" in headers else {}
            with exchange(node.url, *as_sent_today(call["request"]), headers) as response:
                answers[call["seq"]] = response.status, response.headers, response.read()
                etag = response.headers.get("ETag", etag)
    return answers


def comparable(value, recorded):
    """`value` without what may differ from `recorded`, the real answer in the same place."""
    if isinstance(value, dict):
        real = recorded if isinstance(recorded, dict) else {}
        return {
            key: type(item).__name__ if key in VARYING else comparable(item, real.get(key))
            for key, item in value.items()
            if key not in LEFT_OUT and (key in real or key not in ADDED_LATER)
        }
    if isinstance(value, list):
        # Later releases also list Prime Agent, and seal an asset before they share it.
        items = [item for item in value if not re.search('"(prime-agent|finalized)"', json.dumps(item))]
        return sorted((comparable(item, item) for item in items), key=lambda item: json.dumps(item, sort_keys=True))
    return RANDOM.sub("*", value) if isinstance(value, str) else value


@pytest.mark.parametrize(
    "call",
    [call for call in RECORDED if not NOT_DOUBLED.search(call["request"]["path"])],
    ids=lambda call: f"{call['seq']} {call['name']}",
)
def test_answers_as_recorded(call, answers):
    status, headers, content = answers[call["seq"]]
    real = call["response"]

    assert status == LATER_STATUS.get(call["seq"], real["status"])
    assert all(headers[name] == value for name, value in real["headers"].items() if name != "etag")
    if call["seq"] in OWN_WORDING:
        assert json.loads(content)["error"]
    elif call["seq"] in LATER_STATE:
        assert json.loads(content)["state"] == LATER_STATE[call["seq"]]
    elif "body" in real:
        assert comparable(json.loads(content), real["body"]) == comparable(real["body"], real["body"])
