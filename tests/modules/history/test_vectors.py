"""The import's side of tests/vectors/turns.json, which a live session passes too."""

from tests.modules.history.sessions import Session, bodies, history
from tests.support.homes import TOKEN, write
from tests.support.vectors import cases_of, joined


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
