"""The import's side of tests/vectors/masking.json and turns.json, which the memory hooks pass too."""

import pytest

from plugins.module_utils._runtime.memory.masking import masked
from tests.modules.history.sessions import Session, bodies, history
from tests.support.homes import ROOT, TOKEN, read_json, write


def cases_of(name):
    cases = read_json(ROOT / "tests" / "vectors" / f"{name}.json")["cases"]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def joined(text):
    return "".join(piece if isinstance(piece, str) else piece[0] * piece[1] for piece in text)


@cases_of("masking")
def test_masking(case):
    assert masked(joined(case["text"]), case.get("secrets", [])) == joined(case["masked"])


@cases_of("turns")
def test_turns(case, home, root, node):
    write(home.dkg_home / "auth.token", TOKEN)
    session = Session("session-1")
    for message in case["messages"]:
        session.say(**message | {"text": joined(message["text"])})
    session.save(root)
    history(home).succeeded()
    expected = [{name: joined(text) for name, text in turn.items()} for turn in case["turns"]]
    assert bodies(node) == [turn | {"sessionId": "session-1"} for turn in expected]
