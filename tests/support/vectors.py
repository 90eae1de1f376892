"""The cases in tests/vectors."""

import pytest

from tests.support.homes import ROOT, read_json


def cases_of(name):
    cases = read_json(ROOT / "tests" / "vectors" / f"{name}.json")["cases"]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def joined(text):
    """A text may be a list of pieces, each a string or [string, times]."""
    return "".join(piece if isinstance(piece, str) else piece[0] * piece[1] for piece in text)


def assert_turns(node, case):
    """That the node has those of a case in turns.json."""
    expected = [{name: joined(text) for name, text in turn.items()} for turn in case["turns"]]
    assert {turn.turn_id: (turn.user, turn.assistant, turn.state) for turn in node.turns} == {
        turn["turnId"]: (turn["userMessage"], turn["assistantReply"], turn["persistenceState"]) for turn in expected
    }
