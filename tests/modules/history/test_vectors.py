"""The import's side of tests/vectors/turns.json, which a live session passes too."""

from tests.modules.history.sessions import Session, history
from tests.support.homes import TOKEN, write
from tests.support.vectors import assert_turns, cases_of, joined


@cases_of("turns")
def test_turns(case, home, root, node):
    write(home.dkg_home / "auth.token", TOKEN)
    session = Session("session-1")
    for message in case["messages"]:
        session.say(**message | {"text": joined(message["text"])})
    session.save(root)
    history(home).succeeded()
    assert_turns(node, case)
